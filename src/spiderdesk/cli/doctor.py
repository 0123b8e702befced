import typer

from spiderdesk.cli.arguments import Network, RuntimeName, choose_runtime
from spiderdesk.cli.terminal import console


def doctor(network: Network = False, runtime: RuntimeName = None) -> None:
    """Say what this machine lacks for running desktops, and the command that fixes it."""
    from spiderdesk.desktop.system import DEBIAN
    from spiderdesk.sandbox.doctor import examine_network

    findings = choose_runtime(runtime).examine(DEBIAN) + (examine_network() if network else [])
    for finding in findings:
        console().print(
            f"{'ok' if finding.met else 'LACKS':6}{finding.need}: {finding.detail}",
            style=None if finding.met else "red",
        )
        if not finding.met:
            console().print(f"      to fix it: {finding.fix}", soft_wrap=True)
    if not all(finding.met for finding in findings):
        raise typer.Exit(1)
