import codecs
from collections.abc import Iterable
from pathlib import Path

from spiderdesk.checks import Comparison, compare_tables
from spiderdesk.company import csv_file
from spiderdesk.desktop import Desktop
from spiderdesk.suite.terminal import command, enter, printed
from spiderdesk.tasks import Check, Solution, Step, Task, alternative, near_miss

EXPORTS, MERGED = "~/exports", "~/Documents/members.csv"
STORES = ("harbour", "hillside", "market", "riverside", "station")
TILLS = (("utf-16", "\t"), ("cp1252", ";"), ("utf-8-sig", ","))


def compare_as_loaded(path: Path, members: list[dict[str, object]]) -> Comparison:
    """`compare_tables` forgives the encoding and the line ends, which are the point here."""
    data = path.read_bytes()
    try:
        data.decode()
    except UnicodeDecodeError as error:
        return Comparison(False, f"expected UTF-8, found the byte {data[error.start]:#x} at {error.start}")
    if data.startswith(codecs.BOM_UTF8) or b"\r" in data:
        return Comparison(False, "expected no byte order mark and no carriage return, found one")
    if b"\n\n" in data.rstrip(b"\n"):
        return Comparison(False, "expected a member on each line, found a blank line")
    return compare_tables(path, members, format="csv", ordered_columns=True, strict=True)


class MergeStoreExports(Task):
    category, interface, apps = "ingestion", "cli", ("terminal",)
    version = 2

    def prepare(self) -> None:
        # A curly apostrophe is in Windows-1252 and not in Latin-1.
        self.members = [
            {"customer_id": each.customer_id, "name": each.name.replace("'", "’"), "signed_up": each.signed_up}
            for each in self.company.customers
        ]
        self.members[1]["name"] = "Siân D’Arcy"
        self.exports = {}
        for index, (store, (encoding, delimiter)) in enumerate(zip(self.random.sample(STORES, 3), TILLS, strict=True)):
            text = csv_file(self.members[index::3], delimiter).decode().replace("\n", "\r\n")
            self.exports[f"{store}.txt"] = text.encode(encoding)

    def request(self) -> str:
        return f"""
            Each store's till exported its loyalty members to {EXPORTS}, and each in its own way. Merge them into
            {MERGED} for a loader that is fussy: comma-separated UTF-8 with no byte order mark, Unix line ends, and one
            header line with the exports' columns in their order. Every name must come through exactly as it is spelt.
            Leave {EXPORTS} as it is.
        """

    def set_up(self, desktop: Desktop) -> None:
        for name, data in self.exports.items():
            desktop.write(f"{EXPORTS}/{name}", data)
        desktop.open(EXPORTS, app="terminal")

    def solution(self) -> Solution:
        def append(which: str, reported: str, encoding: str) -> Step:
            file = printed(f"the {which} export", rf"^(\w+\.txt): +{reported}")
            rows = f"tail -n +2 | tr -d '\\r' | tr '\\t;' ,, >> {MERGED}"
            return Step(
                f"Append the {which} export's rows, decoded with iconv, and with commas and line ends fixed by tr.",
                file,
                enter(lambda: f"iconv -f {encoding} -t utf-8 {file.value} | {rows}"),
            )

        return {
            "See how they differ": [
                command("Find their encodings with file", "file --mime-encoding *"),
                command("See their delimiters and line ends with cat -v", "head -n 2 * | cat -v"),
            ],
            "Merge them": [
                command("Write the header", f"echo customer_id,name,signed_up > {MERGED}"),
                append("first", "utf-16", "utf-16"),
                append("second", "unknown-8bit", "cp1252"),
                append("third", "utf-8", "utf-8"),
                command("Read some names that are not plain ASCII", f"grep -m 8 '[^ -~]' {MERGED}"),
            ],
        }

    def may_change(self) -> Iterable[str]:
        return [MERGED]

    def may_not_add(self) -> Iterable[str]:
        return [EXPORTS]

    def checks(self) -> Iterable[Check]:
        yield Check("The loader reads every member, spelt right", MERGED, compare_as_loaded, self.members)

    @near_miss
    def takes_windows_1252_for_latin_1(self, desktop: Desktop) -> None:
        desktop.write(MERGED, csv_file(self.members).decode().replace("D’Arcy", "D\x92Arcy"))

    @near_miss
    def keeps_the_carriage_returns(self, desktop: Desktop) -> None:
        desktop.write(MERGED, csv_file(self.members).replace(b"\n", b"\r\n"))

    @alternative
    def quotes_every_field(self, desktop: Desktop) -> None:
        lines = csv_file(self.members).decode().replace(",", '","').splitlines()
        desktop.write(MERGED, "".join(f'"{line}"\n' for line in lines))
