from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from spiderdesk.cli.arguments import Network, RunPath, SuitePath, flag, option
from spiderdesk.cli.terminal import printable, warn, warn_of_further
from spiderdesk.errors import UsageError
from spiderdesk.wording import counted

if TYPE_CHECKING:
    from spiderdesk.report.stored import StoredEpisode

app = typer.Typer(
    help="Write episodes as a video, ATIF, training data or a draft solution.",
    no_args_is_help=True,
    rich_markup_mode=None,
)

_EPISODE_HELP = "Templates or episodes, such as 'calc/*' or calc/sort-stock/seed0-abstract-1. All by default."
Episodes = Annotated[list[str] | None, typer.Argument(metavar="GLOB", help=_EPISODE_HELP)]
OneEpisode = Annotated[
    str, typer.Argument(metavar="EPISODE", show_default=False, help="Such as calc/sort-stock/seed0-abstract-1.")
]
Lines = Annotated[Path, option("FILE", "A new file of JSON Lines.")]


@app.command()
def video(
    folder: RunPath,
    out: Annotated[Path, option("FILE", "Ends in .webp, .gif or, with the `video` extra, .mp4.")],
    episode: OneEpisode = "*",
    seconds: Annotated[float, typer.Option(metavar="X", help="For each turn, from 0.1 to 60.")] = 1.5,
) -> None:
    """One episode, with its clicks drawn and its actions as captions."""
    from spiderdesk.report.exports.video import write_video

    if not 0.1 <= seconds <= 60:
        raise UsageError(f"--seconds must be from 0.1 to 60, not {seconds:g}")
    write_video(chosen := _one(folder, episode, "a video"), out, seconds)
    print(printable(f"Wrote {chosen.id} to {out}"))


@app.command()
def solution(
    folder: RunPath,
    out: Annotated[Path, option("FILE", "Ends in .toml for a task folder, or in .py for a template.")],
    episode: OneEpisode = "*",
    suite: SuitePath = None,
    network: Network = False,
) -> None:
    """One episode as a draft reference solution, with its targets by role and name."""
    from spiderdesk.report.exports.solution import write_solution

    chosen = _one(folder, episode, "a solution")
    if chosen.run.settings.suite and suite is None:
        raise UsageError(f"this run's tasks came from {chosen.run.settings.suite}; name that folder with --suite")
    draft = write_solution(chosen, out, suite, network)
    by_position = f" Steps that keep a position or raw code: {draft.by_position}." * bool(draft.by_position)
    tried = f"It does not pass yet: {draft.fault}" if draft.fault else "It passes on a fresh desktop."
    print(printable(f"Wrote {counted(draft.steps, 'step')} to {out}.{by_position} {tried}"))


def _one(folder: Path, glob: str, what: str) -> "StoredEpisode":
    from spiderdesk.report.stored import select
    from spiderdesk.runs.folder import RunFolder

    chosen, *others = select(warn_of_further(RunFolder(folder)), [glob], warn)
    if others:
        raise UsageError(f"{what} is of one episode, and {len(others) + 1} match; name one, such as {chosen.id}")
    return chosen


@app.command()
def atif(folder: RunPath, out: Annotated[Path, option("DIR", "A new folder.")], globs: Episodes = None) -> None:
    """Trajectories in Harbor's format, with their screenshots."""
    from spiderdesk.report.exports.atif import write_trajectories
    from spiderdesk.report.stored import select
    from spiderdesk.runs.folder import RunFolder

    episodes = write_trajectories(select(warn_of_further(RunFolder(folder)), globs or [], warn), out, warn)
    more = f" and {len(episodes) - 1} more" * (len(episodes) > 1)
    print(printable(f"Wrote {out / episodes[0].id / 'trajectory.json'}{more}"))


@app.command()
def chat(
    folder: RunPath,
    out: Lines,
    globs: Episodes = None,
    per_turn: Annotated[bool, flag("--per-turn", "A line for each turn, as the agent is shown it.")] = False,
    trainer: Annotated[
        Literal["openai", "trl"] | None, typer.Option("--for", help="Fit this trainer's format and limits.")
    ] = None,
    dialect: Annotated[
        str | None, option("NAME", "For --agent computer-use: qwen3-vl, ui-tars and so on. [default: the paper's]")
    ] = None,
    observation: Annotated[
        Literal["screenshot", "a11y_tree", "screenshot_a11y_tree", "som"] | None,
        typer.Option(help="If not the run's."),
    ] = None,
    action_space: Annotated[Literal["pyautogui", "json"] | None, typer.Option(help="If not the run's.")] = None,
    history: Annotated[int | None, typer.Option(min=0, metavar="N", help="If not the run's.")] = None,
    images: Annotated[Path | None, option("DIR", "A new folder for the images. [default: in the lines]")] = None,
    weights: Annotated[bool, flag("--weights", "Your trainer obeys `weight`, so keep the slips.")] = False,
    reasoning: Annotated[bool, typer.Option(help="Put a model's recorded reasoning before its reply.")] = True,
) -> None:
    """The episodes that passed, as conversations with images, for fine-tuning."""
    from spiderdesk.report.exports.chat import Form, write_conversations
    from spiderdesk.report.exports.training.conversation import View
    from spiderdesk.report.stored import select
    from spiderdesk.runs.folder import RunFolder

    episodes = select(warn_of_further(RunFolder(folder)), globs or [], warn)
    view, form = View(dialect, observation, action_space, history, reasoning), Form(trainer, per_turn, images, weights)
    written = write_conversations(episodes, out, view, form, warn)
    said = [f"Wrote {out}. Episodes in it: {written.episodes} of {len(episodes)}. Lines: {written.lines}."]
    said += [f"The images are in {written.images}."] * bool(written.images)
    said += [f"Each line's task and seed are in {written.index}."] * bool(written.index)
    if written.slips and written.has_slips:
        said.append(f"Slips that are shown and not learned: {written.slips}.")
    elif written.slips:
        said.append(f"Slips that are left out, with their recoveries: {written.slips}. --for or --weights keeps them.")
    print(printable(" ".join(said)))


@app.command()
def grounding(
    folder: RunPath,
    out: Lines,
    globs: Episodes = None,
    images: Annotated[Path | None, option("DIR", "A new folder for the images. [default: beside the file]")] = None,
) -> None:
    """From a run of the reference: a screenshot, a sentence and a box for each click."""
    from spiderdesk.report.exports.grounding import write_grounding
    from spiderdesk.report.exports.training.images import folder_beside
    from spiderdesk.report.stored import select
    from spiderdesk.runs.folder import RunFolder

    images = images or folder_beside(out)
    lines = write_grounding(select(warn_of_further(RunFolder(folder)), globs or [], warn), out, images, warn)
    print(printable(f"Wrote {out}. Lines: {lines}. The images are in {images}."))
