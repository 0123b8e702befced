import gzip
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from spiderdesk.checks import compare_tables
from spiderdesk.company import WebRequest, csv_file
from spiderdesk.company.names import WEB_PATHS
from spiderdesk.desktop import Desktop
from spiderdesk.suite.terminal import command, shell
from spiderdesk.tasks import Boundary, Check, Solution, Task, alternative, near_miss

LOGS, ANSWER = "~/logs", "~/Documents/failures.csv"


class FailedRequests(Task):
    category, interface, apps = "processing", "cli", ("terminal",)
    version = 2

    def prepare(self) -> None:
        self.monitor = f"192.0.2.{self.random.randint(2, 24)}"
        requests = self.company.web_requests(4000, days=4)
        quiet, busy = self.random.sample(WEB_PATHS, 2)
        self.requests = [replace(each, status=200) if each.path == quiet else each for each in requests]
        # Only the monitor fails on one path, and a visitor whose address starts like the monitor's fails on another.
        planted = [(self.monitor, quiet, 503), (f"{self.monitor}0", busy, 500), (self.monitor, busy, 500)]
        for index, (address, path, status) in zip(self.random.sample(range(4000), 12), planted * 4, strict=True):
            self.requests[index] = replace(self.requests[index], address=address, path=path, status=status)
        lines = [request.log_line().encode() for request in self.requests]
        self.logs = {
            "access.log": b"".join(lines[3000:]),
            "access.log.1": b"".join(lines[2000:3000]),
            "access.log.2.gz": gzip.compress(b"".join(lines[1000:2000]), mtime=0),
            "access.log.3.gz": gzip.compress(b"".join(lines[:1000]), mtime=0),
        }

    def failures(self, requests: Iterable[WebRequest]) -> list[dict[str, object]]:
        counts = Counter(each.path for each in requests if each.status >= 500 and each.address != self.monitor)
        return [{"path": path, "failures": count} for path, count in counts.most_common()]

    def request(self) -> str:
        return f"""
            The shop's web server has been failing now and then. From all of its access logs in {LOGS}, count the
            requests with a 5xx status for each path, except those of our own monitor, {self.monitor}. Save the counts
            as {ANSWER}, with the columns path and failures and the highest count first. Leave out paths with a count
            of 0, and leave {LOGS} as it is.
        """

    def set_up(self, desktop: Desktop) -> None:
        for name, data in self.logs.items():
            desktop.write(f"{LOGS}/{name}", data)
        desktop.open("~", app="terminal")

    def solution(self) -> Solution:
        chosen = f'$9 >= 500 && $1 != "{self.monitor}"'
        count = f"awk '{chosen}" + ' {n[$7]++} END {for (p in n) print p "," n[p]}\' | sort -t, -k2,2nr'
        return {
            "Look at the logs": [
                command("List the logs", f"ls {LOGS}"),
                command("Read a few lines, to see their format", f"head -3 {LOGS}/access.log"),
            ],
            "Count the failures": [
                command("Write the header line to the answer", f"echo path,failures > {ANSWER}"),
                command(
                    "Read all logs with zcat -f, count with awk, and append the sorted rows",
                    f"zcat -f {LOGS}/* | {count} >> {ANSWER}",
                ),
            ],
        }

    def boundaries(self) -> Iterable[Boundary]:
        right, requests = self.failures(self.requests), self.requests
        yield Boundary("the status 500", right, self.failures(each for each in requests if each.status != 500))
        yield Boundary("the monitor", right, self.failures(replace(each, address="") for each in requests))
        unlike = (each for each in requests if not each.address.startswith(self.monitor))
        yield Boundary("an address that starts like the monitor's", right, self.failures(unlike))

    def may_change(self) -> Iterable[str]:
        return [ANSWER]

    def may_not_add(self) -> Iterable[str]:
        return [LOGS]

    def checks(self) -> Iterable[Check]:
        yield Check(
            "Each path has its count, highest first",
            ANSWER,
            compare_tables,
            self.failures(self.requests),
            sorted_by="failures",
        )

    @near_miss
    def skips_the_compressed_logs(self, desktop: Desktop) -> None:
        desktop.write(ANSWER, csv_file(self.failures(self.requests[2000:])))

    @near_miss
    def puts_the_lowest_first(self, desktop: Desktop) -> None:
        desktop.write(ANSWER, csv_file(self.failures(self.requests)[::-1]))

    @near_miss
    def unpacks_the_logs_in_place(self, desktop: Desktop) -> None:
        desktop.write(ANSWER, csv_file(self.failures(self.requests)))
        shell(desktop, f"gunzip {LOGS}/*.gz")

    @alternative
    def saves_as_a_spreadsheet_would(self, desktop: Desktop) -> None:
        desktop.write(ANSWER, csv_file(self.failures(self.requests), delimiter=";", encoding="utf-8-sig"))
