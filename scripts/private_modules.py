"""A contract for the import linter. Its own `protected` type would need each private module's folder listed."""

from collections.abc import Iterator
from typing import Any

from grimp import ImportGraph
from importlinter import Contract, ContractCheck, output


class PrivateModules(Contract):
    """A module or package named `_name` may be imported only from within the package that contains it."""

    def check(self, graph: ImportGraph, verbose: bool, **kwargs: Any) -> ContractCheck:
        violations = [
            f"{importer} -> {module} (l.{details['line_number']}): import what {owner} offers instead"
            for module in sorted(graph.modules)
            for owner in _owners(module)
            for importer in sorted(graph.find_modules_that_directly_import(module))
            if not f"{importer}.".startswith(f"{owner}.")
            for details in graph.get_import_details(importer=importer, imported=module)
        ]
        return ContractCheck(kept=not violations, metadata={"violations": violations})

    def render_broken_contract(self, check: ContractCheck) -> None:
        for violation in check.metadata["violations"]:
            output.print_error(violation, bold=False)


def _owners(module: str) -> Iterator[str]:
    """The packages to which the module is private."""
    parts = module.split(".")
    return (".".join(parts[:index]) for index, part in enumerate(parts) if part.startswith("_"))
