import tempfile
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from spiderdesk.checks import Comparison, compare_tables, judged
from spiderdesk.checks.answer_file import read_text
from spiderdesk.checks.values import mismatch
from spiderdesk.company import YEAR, Product, csv_file
from spiderdesk.desktop import Desktop
from spiderdesk.suite.terminal import command, enter, printed, shell
from spiderdesk.tasks import Check, Output, Solution, Step, Task, alternative, near_miss

REPO = "~/catalogue"
GIT = "git --no-replace-objects -C /home/user/catalogue"
WEEKS = 14


@judged
def compare_commit(path: Path, prices: list[dict[str, object]]) -> Comparison:
    """One check, so that a commit of anything else earns nothing."""
    counts, touched, table = read_text(path).split("\n", 2)
    if counts.split() != ["0", "1"]:
        return Comparison(False, mismatch("commits behind and ahead of main", ["0", "1"], counts.split()))
    if touched.split() != ["2", "2", "prices.csv"]:
        return Comparison(
            False, mismatch("lines added and removed, by file", ["2", "2", "prices.csv"], touched.split())
        )
    with tempfile.NamedTemporaryFile(prefix="prices-", suffix=".csv") as file:
        Path(file.name).write_text(table, encoding="utf-8")
        return compare_tables(file.name, prices, format="csv", ordered=True, ordered_columns=True, strict=True)


def compare_either(path: Path, tables: list[list[dict[str, object]]]) -> Comparison:
    return compare_tables(path, tables[0]) or compare_tables(path, tables[1])


class RevertBadPrices(Task):
    category, interface, apps = "processing", "cli", ("terminal",)
    version = 2

    def prepare(self) -> None:
        self.branch = f"fix-{self.random.randrange(100, 1000)}"
        self.bad_week = self.random.randint(3, WEEKS - 3)
        # Each week changes rows of its own, with a row between, so that reverting one week meets no conflict.
        rows = self.random.sample(range(0, len(self.company.products), 2), 2 * WEEKS)
        self.changes = {
            week: {
                row: 100 if week == self.bad_week else self.random.uniform(0.85, 1.2)
                for row in rows[2 * week - 2 : 2 * week]
            }
            for week in range(1, WEEKS + 1)
        }

    def prices(self, weeks: Iterable[int]) -> list[Product]:
        factors = {row: factor for week in weeks for row, factor in self.changes[week].items()}
        return [
            replace(each, price=round(each.price * factors.get(row, 1), 2))
            for row, each in enumerate(self.company.products)
        ]

    def request(self) -> str:
        return f"""
            Our price list is prices.csv in the git repository {REPO}. One of the weekly updates entered its prices in
            cents, so they are 100 times too high, and nobody knows which update it was. Make a branch named
            {self.branch} from main, with exactly one new commit that undoes that update and keeps all the others.
            Do not change main.
        """

    def set_up(self, desktop: Desktop) -> None:
        for week in range(WEEKS + 1):
            desktop.write(f"/tmp/weeks/{week}.csv", csv_file(self.prices(range(1, week + 1))))
        history = f"""
            git init -q {REPO} && cd {REPO}
            for week in $(seq 0 {WEEKS}); do
                cp /tmp/weeks/$week.csv prices.csv && git add prices.csv
                export GIT_AUTHOR_DATE="$(date -R -d "{YEAR}-01-06 09:00 UTC + $week weeks")"
                GIT_COMMITTER_DATE=$GIT_AUTHOR_DATE git commit -qm "Prices for week $week"
            done
            rm -r /tmp/weeks
        """
        shell(desktop, history)
        desktop.open(REPO, app="terminal")

    def solution(self) -> Solution:
        sku = printed("the dearest product", r"^(P-\d+),")
        culprit = printed("the commit that last changed it", r"^([0-9a-f]{7,}) Prices")
        return {
            "Find the bad update": [
                command("Look at the history", "git --no-pager log --oneline"),
                command("Sort the prices, to find one that is far too high", "sort -t, -k4,4nr prices.csv | head -1"),
                Step(
                    "Find the last commit that changed that product, with git log's -G option.",
                    sku,
                    enter(lambda: f"git --no-pager log --oneline -1 -G {sku.value}"),
                ),
                Step(
                    "Confirm that it multiplied its prices by 100, with git show.",
                    culprit,
                    enter(lambda: f"git --no-pager show {culprit.value}"),
                ),
            ],
            "Undo it": [
                command("Start the branch", f"git switch -c {self.branch}"),
                Step(
                    "Revert that commit.",
                    enter(lambda: f"git revert --no-edit {culprit.value}"),
                ),
            ],
        }

    def may_change(self) -> Iterable[str]:
        return [f"{REPO}/.git/branches/{self.branch}"]

    def scratch(self) -> Iterable[str]:
        return [f"{REPO}/prices.csv"]

    def may_not_add(self) -> Iterable[str]:
        return [f"{REPO}/.git/branches/main"]

    def checks(self) -> Iterable[Check]:
        branch, main = f"refs/heads/{self.branch}", "refs/heads/main"
        counts = f"{GIT} rev-list --left-right --count {main}...{branch}"
        touched = f"{GIT} diff-tree -r --numstat {main} {branch} | paste -sd,"
        commit = Output(f"{counts} && {touched} && {GIT} cat-file blob {branch}:prices.csv")
        fixed = self.prices(self.good_weeks())
        yield Check("The branch has one commit, which undoes the bad update", commit, compare_commit, fixed)
        both = [self.prices(self.changes), fixed]
        yield Check("The working copy is main's or the branch's", f"{REPO}/prices.csv", compare_either, both)

    def good_weeks(self) -> list[int]:
        return [week for week in self.changes if week != self.bad_week]

    def commit_on_branch(self, desktop: Desktop, weeks: Iterable[int]) -> None:
        desktop.write(f"{REPO}/prices.csv", csv_file(self.prices(weeks)))
        shell(desktop, f"cd {REPO} && git switch -c {self.branch} && git commit -am 'Fix the prices'")

    @near_miss
    def loses_the_later_updates(self, desktop: Desktop) -> None:
        self.commit_on_branch(desktop, range(1, self.bad_week))

    @near_miss
    def merges_into_main(self, desktop: Desktop) -> None:
        self.commit_on_branch(desktop, self.good_weeks())
        shell(desktop, f"cd {REPO} && git branch -f main")

    @near_miss
    def does_not_commit(self, desktop: Desktop) -> None:
        desktop.write(f"{REPO}/prices.csv", csv_file(self.prices(self.good_weeks())))
        shell(desktop, f"cd {REPO} && git switch -c {self.branch}")

    @near_miss
    def commits_junk_and_deletes_the_repository(self, desktop: Desktop) -> None:
        self.commit_on_branch(desktop, [])
        shell(desktop, f"rm -rf {REPO}")

    @near_miss
    def rewrites_every_line_end(self, desktop: Desktop) -> None:
        self.commit_on_branch(desktop, self.good_weeks())
        shell(desktop, rf"cd {REPO} && sed -i 's/$/\r/' prices.csv && git commit -a --amend --no-edit")

    @alternative
    def edits_the_file_and_returns_to_main(self, desktop: Desktop) -> None:
        self.commit_on_branch(desktop, self.good_weeks())
        shell(desktop, f"cd {REPO} && git switch main")
