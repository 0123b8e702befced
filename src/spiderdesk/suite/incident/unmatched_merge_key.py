from collections.abc import Iterable

from spiderdesk.desktop import App
from spiderdesk.suite import editor, windows
from spiderdesk.suite.incident import Incident, steps
from spiderdesk.suite.incident._notebooks import NotebookFault, read_cell
from spiderdesk.suite.terminal import printed
from spiderdesk.tasks import Solution, Step, alternative, near_miss
from spiderdesk.world.estate import Estate
from spiderdesk.world.notebooks import ANALYSIS, STUDIES, Notebooks, extracts, runs
from spiderdesk.world.notebooks.studies import Lookup
from spiderdesk.world.notebooks.versions import LIST, Version

MISTYPED = {
    "stores": {"BOU": "BOU ", "SLC": "Slc", "PDX": "PDX ", "FLG": "flg"},
    "campaigns": {
        "Generic search": "Generic Search",
        "Shopping feed": "Shopping feed ",
        "Local stores": "Local Stores",
    },
    "products": {"CAM-1001": "CAM-1001 ", "CLO-1006": "Clo-1006"},
}
VERSIONS = [
    Version(study, LIST, key, typed)
    for study in STUDIES
    if study.lookup
    for key, typed in MISTYPED[study.lookup.file].items()
]
NEARLY_MATCHING = (
    "awk -F, 'NR==FNR {for (i=1; i<=NF; i++) k[tolower($i)]=$i; next} "
    '{c=tolower($1); sub(/ +$/, "", c)} c in k && k[c] != $1 {print "|" $1 "|" k[c] "|"}\''
)


class Runs(App):
    recipe, needs, memory_mb = runs(VERSIONS), (Notebooks,), 0


class UnmatchedMergeKey(NotebookFault):
    """A key in a list that is kept by hand has a stray space or capital, and a notebook's merge drops its rows."""

    interface = "cli+gui"
    apps, versions, cells = ("jupyter", Runs), VERSIONS, ("merge",)

    @property
    def lookup(self) -> Lookup:
        assert self.study.lookup
        return self.study.lookup

    def shown(self) -> float:
        matched = [row for row in self.rows if row[self.lookup.key] != self.version.old]
        return extracts.weekly(self.study, matched)[self.group][-1]

    def may_change(self) -> Iterable[str]:
        return [*super().may_change(), extracts.path_of(self.lookup)]

    def repair(self) -> Solution:
        merge, reading = read_cell("what is merged", "*.merge(*", r'"(lists/\w+\.csv)".*\n(\w+) = ')
        typed, key = printed("the list's key", r"^\|(.+)\|.+\|$"), printed("the extract's key", r"^\|.+\|(.+)\|$")
        return {
            "Find the cause": [
                windows.to_browser(),
                Step("See which list the notebook merges its extract with.", reading),
                steps.terminal(),
                steps.run(
                    "Look for a key of the list that nearly matches the extract's",
                    lambda: f"(cd {ANALYSIS}; {NEARLY_MATCHING} data/{merge.value[2]}.csv {merge.value[1]})",
                    typed,
                    key,
                ),
            ],
            "Fix the list": [
                *steps.open_in_editor(lambda: f"{ANALYSIS}/{merge.value[1]}", "Open the list."),
                steps.change("Write that key as the extract does.", lambda: f"{typed.value},", lambda: f"{key.value},"),
                editor.save(),
                windows.to_browser(),
            ],
            **self.finish(),
        }

    @near_miss
    def fixes_the_list_and_runs_nothing(self, estate: Estate) -> None:
        estate.edit(extracts.path_of(self.lookup), f"{self.version.new},", f"{self.version.old},")

    @near_miss
    def keeps_the_rows_with_no_group(self, estate: Estate) -> None:
        self.run_with(estate, merge=self.study.cells()["merge"].replace(", on=", ', how="left", on='))

    @alternative
    def tidies_the_keys_before_the_merge(self, estate: Estate) -> None:
        reading, merging = self.study.cells()["merge"].splitlines()
        keys = (f'{frame}["{self.lookup.key}"]' for frame in (self.lookup.file, self.study.frame))
        self.run_with(
            estate, merge="\n".join([reading, *(f"{each} = {each}.str.strip().str.upper()" for each in keys), merging])
        )


class UnmatchedMergeKeyIncident(Incident):
    fault_type = UnmatchedMergeKey
