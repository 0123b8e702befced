"""An export is one or more Extract tasks, whose rows a Publish task writes to one file under ~/outbox."""

import csv
import io
import smtplib
import subprocess
from email.message import EmailMessage
from pathlib import Path

from airflow.sdk import BaseOperator, Connection

OUTBOX = Path.home() / "outbox"


class Extract(BaseOperator):
    """Returns a query's rows. `day` and each of `values` are psql variables, as in :'day'."""

    template_fields = ("day", "values")

    def __init__(self, *, query, day, values, **options):
        super().__init__(**options)
        self.query, self.day, self.values = query, day, values

    def execute(self, context):
        server = Connection.get("warehouse")
        values = [f"{name}={value}" for name, value in {"day": self.day, **self.values}.items()]
        self.log.info("Querying with %s", ", ".join(values))
        address = f"postgresql://{server.login}@{server.host}:{server.port}/{server.schema}"
        command = ["psql", "-Xq", "--csv", "--set=ON_ERROR_STOP=1", *(f"--set={each}" for each in values), address]
        result = subprocess.run(command, input=self.query, capture_output=True, text=True, check=False)
        if result.returncode:
            raise RuntimeError(result.stderr.strip())
        rows = list(csv.reader(io.StringIO(result.stdout)))
        self.log.info("Got %s rows", len(rows) - 1)
        return rows


class Publish(BaseOperator):
    """Writes what this run's Extract tasks have returned, in place of any earlier file."""

    template_fields = ("path",)

    def __init__(self, *, path, **options):
        super().__init__(**options)
        self.path = path

    def execute(self, context):
        extracts = [task.task_id for task in self.dag.tasks if isinstance(task, Extract)]
        parts = [part for name in extracts if (part := context["ti"].xcom_pull(task_ids=name))]
        rows = sorted(row for part in parts for row in part[1:])
        with open(OUTBOX / self.path, "w", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows([parts[0][0], *rows])
        self.log.info("Wrote %s rows to %s", len(rows), self.path)


class Announce(BaseOperator):
    """Mails a partner that there is a new file for them to book."""

    template_fields = ("subject",)

    def __init__(self, *, to, subject, **options):
        super().__init__(**options)
        self.to, self.subject = to, subject

    def execute(self, context):
        message = EmailMessage()
        message["From"], message["To"], message["Subject"] = "jobs@larkfell.example", self.to, self.subject
        message.set_content("Larkfell Outdoor has a new claim ready for you to collect and book.")
        relay = Connection.get("mail_relay")
        with smtplib.SMTP(relay.host, relay.port, local_hostname="localhost") as server:
            server.send_message(message)
        self.log.info("Mailed %s: %s", self.to, self.subject)
