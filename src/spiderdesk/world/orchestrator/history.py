"""Past runs, written as Airflow would have recorded them: rows of its metadata, logs, and the exports' files."""

import datetime
import hashlib
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from spiderdesk.apps.reversible import literal
from spiderdesk.world import calendar, people
from spiderdesk.world.orchestrator import jobs
from spiderdesk.world.orchestrator.jobs import ANNOUNCE, PUBLISH, Claim, Export, Job, Table, Task

LOGS_SINCE = calendar.TODAY - datetime.timedelta(10)
TRIES = 3

_SECOND = datetime.timedelta(seconds=1)
_RETRY_DELAY = 300 * _SECOND


class Sql(str):
    """An expression, among values that are to be quoted."""

    __slots__ = ()


def value(given: object) -> str:
    if isinstance(given, datetime.datetime):
        return f"'{given.astimezone(datetime.UTC):%Y-%m-%d %H:%M:%S.%f}'"
    return str(given) if isinstance(given, Sql | int | float) else literal(str(given))


def insert(table: str, **fields: object) -> str:
    return f"INSERT INTO {table} ({', '.join(fields)}) VALUES ({', '.join(map(value, fields.values()))});"


def next_run(job: Job, day: datetime.date) -> str:
    start, end = map(value, job.interval(day))
    return f"""
        UPDATE dag SET next_dagrun = {start}, next_dagrun_data_interval_start = {start},
            next_dagrun_data_interval_end = {end}, next_dagrun_create_after = {end} WHERE dag_id = '{job.dag}';
    """


def forget(job: Job, since: datetime.date) -> str:
    """SQL that deletes the runs from that day's on."""
    its = f"dag_id = '{job.dag}' AND run_id >= '{job.run_id(since)}'"
    tables = ("xcom", "log", "task_instance_history", "task_instance", "dag_run")
    return "".join(f"DELETE FROM {table} WHERE {its};" for table in tables)


def log_folder(job: Job, day: datetime.date) -> str:
    return f"~/airflow/logs/dag_id={job.dag}/run_id={job.run_id(day)}"


class _Try(NamedTuple):
    task: Task
    number: int
    start: datetime.datetime
    end: datetime.datetime
    error: str


@dataclass(frozen=True)
class Run:
    job: Job
    day: datetime.date
    failures: Mapping[str, tuple[int, str]] = field(default_factory=dict)
    """How many of a task's tries failed, and with what message."""
    slow: str = ""
    """A task that took long, and for which no other waited."""
    asked_for: Mapping[str, datetime.date] = field(default_factory=dict)
    """The day that an Extract task queried, if it was not the run's."""
    note: str = ""

    def sql(self) -> str:
        job, (logical, due) = self.job, self.job.interval(self.day)
        its = {"dag_id": job.dag, "run_id": job.run_id(self.day)}
        version = Sql(f"(SELECT id FROM dag_version WHERE dag_id = '{job.dag}' ORDER BY version_number DESC LIMIT 1)")
        run = Sql(f"(SELECT id FROM dag_run WHERE (dag_id, run_id) = ('{job.dag}', '{its['run_id']}'))")
        end = max(each.end for each in self._tries) + _SECOND
        times = dict.fromkeys(("run_after", "data_interval_end", "queued_at", "created_at"), due)
        times |= dict.fromkeys(("end_date", "updated_at", "last_scheduling_decision"), end)
        times |= {"logical_date": logical, "data_interval_start": logical, "start_date": due + _SECOND}
        kind = {"state": "success", "run_type": "scheduled", "triggered_by": "TIMETABLE", "conf": "{}"}
        script = [insert("dag_run", **its, **times, **kind, log_template_id=2, created_dag_version_id=version)]
        if self.note:
            noted = calendar.at(self.day + datetime.timedelta(1), 8, 40)
            script += [insert("dag_run_note", dag_run_id=run, content=self.note, created_at=noted, updated_at=noted)]
        for each in self._tries:
            name, state = each.task.name, "failed" if each.error else "success"
            task = {**its, "task_id": name, "map_index": -1}
            table, key = ("task_instance", "id") if each == self._last(name) else _EARLIER_TRIES
            script += [insert(table, **{key: self._digest(name, each.number)}, **task, **self._record(each, version))]
            for event, time in (("running", each.start), (state, each.end)):
                script += [insert("log", **task, event=event, dttm=time, logical_date=logical, try_number=each.number)]
            if each.task.operator == "Extract" and not each.error:
                result = {"key": "return_value", "value": json.dumps(self._table(name)), "timestamp": each.end}
                script += [insert("xcom", dag_run_id=run, **task, **result)]
        return "\n".join(script)

    def files(self) -> dict[str, str]:
        """By their paths, from `~`."""
        logs = {
            f"{log_folder(self.job, self.day)}/task_id={each.task.name}/attempt={each.number}.log": self._log(each)
            for each in (self._tries if self.day >= LOGS_SINCE else ())
        }
        return logs | ({self.job.path(self.day): self.published()} if isinstance(self.job, Export) else {})

    def published(self) -> str:
        assert isinstance(self.job, Export)
        there = (part for part in self.job.parts if part != self.slow and not self._last(part).error)
        return self.job.text(map(self._table, there))

    @cached_property
    def _tries(self) -> list[_Try]:
        tries: list[_Try] = []
        for task in self.job.tasks:
            before = (each.end for each in tries if each.task.name in task.after and each.task.name != self.slow)
            start = max([self.job.interval(self.day)[1], *before]) + 2 * _SECOND
            failed, error = self.failures.get(task.name, (0, ""))
            for number in range(1, min(failed + 1, TRIES) + 1):
                share = 0.7 + int(self._digest(task.name, number)[:4], 16) / 0x10000 * 0.6
                end = start + task.seconds * share * (7 if task.name == self.slow else 1) * _SECOND
                tries.append(_Try(task, number, start, end, error * (number <= failed)))
                start = end + _RETRY_DELAY
        return tries

    def _last(self, task: str) -> _Try:
        return [each for each in self._tries if each.task.name == task][-1]

    def _digest(self, task: str, number: int) -> str:
        """It begins with no time, so it serves as an identifier and to vary a duration."""
        return hashlib.sha256(f"{self.job.dag} {self.day} {task} {number}".encode()).hexdigest()[:32]

    def _record(self, made: _Try, version: Sql) -> dict[str, object]:
        return {
            "state": "failed" if made.error else "success",
            "try_number": made.number,
            "max_tries": 0 if made.task.name == ANNOUNCE else TRIES - 1,
            **dict.fromkeys(("scheduled_dttm", "queued_dttm"), made.start - _SECOND),
            "start_date": made.start,
            **dict.fromkeys(("end_date", "updated_at"), made.end),
            "duration": (made.end - made.start).total_seconds(),
            "hostname": "localhost",
            "unixname": "user",
            "pool": self.job.pool,
            "pool_slots": 1,
            "queue": "default",
            "priority_weight": 1,
            **dict.fromkeys(("operator", "custom_operator_name"), made.task.operator),
            "task_display_name": made.task.name,
            # An empty dictionary, pickled.
            "executor_config": Sql("x'80057d942e'"),
            "dag_version_id": version,
        }

    def _table(self, part: str) -> Table:
        assert isinstance(self.job, Export)
        return self.job.table(part, self.asked_for.get(part, self.day))

    def _log(self, made: _Try) -> str:
        first, *others = self._said(made)
        lines = [(made.start, "info", first)]
        lines += [(made.end, "error", made.error)] if made.error else [(made.end, "info", each) for each in others]
        return "".join(
            json.dumps({"timestamp": f"{time:%Y-%m-%dT%H:%M:%S.%f}Z", "level": level, "event": text, "logger": "task"})
            + "\n"
            for time, level, text in lines
        )

    def _said(self, made: _Try) -> list[str]:
        job, name = self.job, made.task.name
        if not isinstance(job, Export):
            return ["Running command", "Command exited with return code 0"]
        if isinstance(job, Claim) and name == ANNOUNCE:
            return [f"Mailed {people.CONTACTS[job.carrier].address}: [claim] Larkfell rebate for {self.day}"]
        if name == PUBLISH:
            return [f"Wrote {len(self.published().splitlines()) - 1} rows to {job.prefix}_{self.day}.csv"]
        day = self.asked_for.get(name, self.day)
        return [f"Querying with day={day}, {job.values(name)}", f"Got {len(self._table(name)) - 1} rows"]


_EARLIER_TRIES = ("task_instance_history", "task_instance_id")
_GATEWAY = "AirflowException: Bash command failed. urllib.error.HTTPError: HTTP Error 503: Service Unavailable"
NO_CONNECTION = "RuntimeError: psql: error: connection to server failed: FATAL:  sorry, too many clients already"
_RETRIED = {
    (jobs.RATES, "2025-11-05"): ("ingest", 2, _GATEWAY, "The bank's API was down for ten minutes. Third try fine. KD"),
    (jobs.AD_SPEND, "2025-11-18"): ("ingest", 1, _GATEWAY, ""),
    (jobs.RATES, "2025-12-03"): ("ingest", 1, _GATEWAY, ""),
    (jobs.SYNC, "2025-11-28"): (
        "meltano",
        1,
        "The shop closed the connection",
        "Shop restarted after Black Friday. -d",
    ),
    (jobs.BUILD, "2025-11-11"): ("build", 1, "deadlock detected", "Clashed with an ad hoc query of mine. Sanjay"),
    (jobs.EXPORTS[0], "2025-11-13"): ("stores", 1, NO_CONNECTION, ""),
    (jobs.EXPORTS[1], "2025-11-29"): ("pacific", 1, NO_CONNECTION, ""),
    (jobs.CLAIMS[1], "2025-11-20"): ("extract", 1, NO_CONNECTION, ""),
}


def runs() -> Iterator[Run]:
    """Those of the sound company."""
    for day in calendar.days(calendar.KEPT_SINCE, calendar.LAST_DAY):
        for job in (each for each in jobs.JOBS if day <= each.last_day):
            task, count, error, note = _RETRIED.get((job, str(day)), ("", 0, "", ""))
            yield Run(job, day, {task: (count, error)}, note=note)
