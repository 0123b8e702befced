import re
from collections.abc import Iterable

from spiderdesk.desktop import Desktop
from spiderdesk.suite import dagster as ui
from spiderdesk.suite import editor, windows
from spiderdesk.suite.meltano._orchestrated import JOB, ORDERS, OrchestratedTask, last_run_passed, launch
from spiderdesk.suite.meltano._project import ORDERS_ALONE, PROJECT, SYNCED, settings
from spiderdesk.suite.neighbours import page_text
from spiderdesk.suite.postgres import includes
from spiderdesk.suite.terminal import shell
from spiderdesk.tasks import Check, Finding, Solution, Step, alternative, near_miss

NOTICE, OLD = "~/notices/webshop.txt", "Spring-2024"


class FailedSync(OrchestratedTask):
    version = 2

    def prepare(self) -> None:
        roles = self.random.sample(("replica", "exporter", "mirror", "reader"), 3)
        self.passwords = {role: f"Autumn-{self.random.randrange(10**5, 10**6)}" for role in sorted(roles)}
        self.role = roles[0]
        login = f"CREATE ROLE {self.role} LOGIN PASSWORD '{self.passwords[self.role]}'"
        self.access = f"{login}; GRANT SELECT ON orders TO {self.role}"
        lines = [f"{role}: {password}" for role, password in self.passwords.items()]
        self.notice = "\n".join(["The webshop's database has new passwords.", "", *lines, ""])

    def elt_files(self) -> dict[str, str]:
        return {"meltano.yml": settings(ORDERS_ALONE, reader=self.role), ".env": f"TAP_POSTGRES_PASSWORD={OLD}\n"}

    def history(self, desktop: Desktop) -> None:
        desktop.write(NOTICE, self.notice)
        super().history(desktop)

    def request(self) -> str:
        return f"""
            The last run of Dagster's job {JOB} failed. Find out why, fix the Meltano project {PROJECT} that it runs,
            and get the orders into the warehouse through Dagster. Other teams' announcements are in ~/notices. Do not
            change Dagster's code or meltano.yml, which are shared.
        """

    def solution(self) -> Solution:
        role = Finding("the role", lambda seen: re.search(r'authentication failed for user "(\w+)"', page_text(seen)))
        listed = editor.shown("the passwords", r"(?s)passwords\.\n(.*)")

        def password() -> str:
            return dict(line.split(": ") for line in listed.value[1].strip().splitlines())[role.value[1]]

        return {
            "Read the error": [ui.open_last_run(), *ui.read_error(role)],
            "Fix it": [
                windows.start_editor(),
                editor.open_file(NOTICE),
                Step("Read what has changed for the role in the error.", listed),
                editor.open_file(f"{PROJECT}/.env"),
                editor.change("Bring the setting up to date.", OLD, password),
                editor.save(),
            ],
            "Re-execute": [windows.to_browser(), *ui.reexecute_from_failure("Success")],
        }

    def may_change(self) -> Iterable[str]:
        return [f"{PROJECT}/.env", ORDERS]

    def checks(self) -> Iterable[Check]:
        yield last_run_passed()
        yield includes("The orders were synced", "raw.orders", self.company.orders(300), SYNCED)
        yield self.on_other_data("raw.orders", self.unseen.orders(300))

    @near_miss
    def writes_the_password_into_the_shared_file(self, desktop: Desktop) -> None:
        self.configure(desktop, {"filter_schemas": f"password: {self.passwords[self.role]}\n        filter_schemas"})
        desktop.write(f"{PROJECT}/.env", "")
        launch(desktop)

    @near_miss
    def syncs_outside_dagster(self, desktop: Desktop) -> None:
        desktop.write(f"{PROJECT}/.env", f"TAP_POSTGRES_PASSWORD={self.passwords[self.role]}\n")
        self.configure(desktop, {}, "meltano run tap-postgres target-postgres")

    @alternative
    def sets_it_with_meltano_and_starts_a_new_run(self, desktop: Desktop) -> None:
        shell(desktop, f"cd {PROJECT}; meltano config set tap-postgres password {self.passwords[self.role]}")
        launch(desktop)
