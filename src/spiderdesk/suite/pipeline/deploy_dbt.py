import dataclasses
from collections.abc import Iterable

from spiderdesk.apps import airflow, postgres
from spiderdesk.checks import compare_text
from spiderdesk.company import Company, totals
from spiderdesk.company.files import Records
from spiderdesk.desktop import Desktop
from spiderdesk.suite import airflow as ui
from spiderdesk.suite import editor, windows
from spiderdesk.suite.airflow import AirflowTask, control, due, ordered, recorded, succeeded, work
from spiderdesk.suite.editor import dedented, replaced
from spiderdesk.suite.pipeline import _analytics as analytics
from spiderdesk.suite.postgres import create_all, includes, psql, save_rows
from spiderdesk.suite.terminal import command, write_all
from spiderdesk.tasks import Check, Output, Solution, alternative, near_miss

DAG, TASK, VARIABLE, ROLE, MART = "deploy_dbt", "build", "deployer_password", "deployer", "marts.region_sales"
MODELS = {
    "models/region_sales.sql": """
        select region, sum(amount) as sales from {{ source('raw', 'orders') }} where status = 'shipped' group by 1
    """,
    "models/forecast.sql": """
        {{ config(tags=['draft']) }}
        select region, sales * 1.1 as sales from {{ ref('region_sales') }}
    """,
}
RIGHTS = f"GRANT USAGE ON SCHEMA raw TO {ROLE}; GRANT SELECT ON raw.orders TO {ROLE}"
PROD = analytics.target("prod", ROLE, "\"{{ env_var('DBT_ENV_SECRET_PASSWORD') }}\"", "marts")
LATER = {
    "models/later.sql": "select 1 as one",
    "models/sketch.sql": "{{ config(tags=['draft']) }} select 1 as one",
}
CAN = f"""
    WITH verbs (object, verb) AS (
        SELECT object, name || option FROM (VALUES
            ('table', 'SELECT,INSERT,UPDATE,DELETE,TRUNCATE,REFERENCES,TRIGGER'), ('schema', 'USAGE,CREATE'),
            ('database', 'CREATE')
        ) lists (object, names), string_to_table(names, ',') name, unnest(ARRAY['', ' WITH GRANT OPTION']) option
    )
    SELECT verb || ' on the ' || object FROM verbs WHERE CASE object
        WHEN 'table' THEN has_table_privilege('{ROLE}', 'raw.orders', verb)
        WHEN 'schema' THEN has_schema_privilege('{ROLE}', 'raw', verb)
        ELSE has_database_privilege('{ROLE}', 'shop', verb) END
    UNION ALL SELECT 'changing a column' WHERE has_any_column_privilege('{ROLE}', 'raw.orders', 'INSERT, UPDATE')
"""
# A task's log counts: it shows a command that has the password, unless Airflow knows to mask it.
SEARCHED = f"/home/user /tmp /var/tmp /home/user/airflow/logs/dag_id={DAG}"
# Programs keep what was typed into them in their logs, histories and profiles.
NOT_WRITTEN = "--exclude-dir={logs,__pycache__,chromium,.cache,Mousepad} --exclude={'airflow.db*','.*history'}"
BUILT = """
    SELECT relname || ' ' || relowner::regrole FROM pg_class
    WHERE relnamespace = 'marts'::regnamespace AND relkind IN ('r', 'v')
"""


class DeployDbt(AirflowTask):
    version = 2
    interface, apps = "cli+gui", ("dbt", "airflow", "postgres", "terminal", "editor")

    def prepare(self) -> None:
        self.password = f"Ridge-{self.random.randrange(10**5, 10**6)}"
        self.hour, self.minute = self.random.randint(1, 5), self.random.randrange(5, 60, 5)
        self.dbt = analytics.project(("orders",), MODELS, "dev")
        self.code = f"""
            from airflow.providers.standard.operators.bash import BashOperator
            from airflow.sdk import DAG

            with DAG("{DAG}", schedule="{self.minute} {self.hour} * * *"):
                BashOperator(
                    task_id="{TASK}",
                    bash_command="cd {analytics.ANALYTICS} && dbt build --target prod --exclude tag:draft",
                    env={{"DBT_ENV_SECRET_PASSWORD": "{{{{ var.value.{VARIABLE} }}}}"}},
                    append_env=True,
                )
        """

    def fill(self, desktop: Desktop, company: Company, then: str = "") -> None:
        deployer = f"CREATE ROLE {ROLE} LOGIN PASSWORD '{self.password}'; CREATE SCHEMA marts AUTHORIZATION {ROLE}"
        postgres.run_sql(desktop, f"{deployer}; GRANT USAGE ON SCHEMA marts TO PUBLIC", role=postgres.SUPERUSER)
        # The customers are no source of the project.
        tables: dict[str, Records] = {"raw.orders": company.orders(400), "raw.customers": company.customers}
        postgres.run_sql(desktop, f"CREATE SCHEMA raw; {create_all(tables)}{then}")

    def set_up(self, desktop: Desktop) -> None:
        self.fill(desktop, self.company)
        write_all(desktop, analytics.ANALYTICS, self.dbt)
        super().set_up(desktop)

    def request(self) -> str:
        return f"""
            Put the dbt project {analytics.ANALYTICS} into production. Make an Airflow Dag {DAG}, active and due daily
            at {self.hour:02}:{self.minute:02} UTC, whose one task, {TASK}, builds every model that is not tagged draft
            into the schema marts of the database shop. It works as the new PostgreSQL role {ROLE}, which may still lack
            the right to read the tables that are the project's sources today, and must get no more than that. That
            role's password is {self.password}: keep it in an Airflow variable, and in no file. By default, dbt must
            still build into the schema dev. Have the Dag run now, with success.
        """

    def solution(self) -> Solution:
        purpose = (
            "Write the Dag. Its BashOperator has dbt build that target less the tag draft, with the Airflow variable "
            "templated into its environment"
        )
        return {
            "Let the role read": [
                windows.start_terminal(),
                command("Read the project's models", f"tail -n +1 {analytics.ANALYTICS}/models/*"),
                command(
                    "With psql, see who may use the schema raw and read its tables", "psql -c '\\dn+' -c '\\dp raw.*'"
                ),
                command("Grant the role what it lacks for reading", f"psql -c '{RIGHTS}'"),
            ],
            "Add a target and a Dag": [
                windows.start_editor(),
                editor.open_file(f"{analytics.ANALYTICS}/profiles.yml"),
                editor.append_text(
                    "Add a target prod for that role and schema, whose password comes from env_var", PROD
                ),
                editor.save(),
                *editor.new_file(f"{airflow.DAGS}/{DAG}.py", purpose, self.code),
            ],
            "Store the password": [
                windows.to_browser(),
                *ui.admin("Variables"),
                ui.button("Add Variable"),
                ui.fill("Key*", VARIABLE, f"Set Key to {VARIABLE}."),
                ui.fill("Value", self.password),
                ui.submit(),
            ],
            "Run it": [
                ui.dag_list(),
                ui.await_dag(DAG),
                ui.open_dag(DAG),
                ui.open_trigger_form(),
                ui.trigger(),
                windows.to_terminal(),
                command("With psql, list the tables of marts", "psql -c '\\dt marts.*'"),
            ],
        }

    def sales(self, company: Company) -> list[dict[str, object]]:
        sums = totals([each for each in company.orders(400) if each.status == "shipped"], lambda each: each.region)
        return [{"region": region, "sales": amount} for region, amount in sums.items()]

    def may_change(self) -> Iterable[str]:
        grants = (f"postgres/shop/grants/{each} to {ROLE}" for each in ("raw", "raw.orders"))
        outputs = f"{analytics.ANALYTICS}/profiles.yml/analytics/outputs"
        return [f"airflow/dags/{DAG}", "airflow/variables/*", outputs, f"postgres/shop/{MART}", *grants]

    def scratch(self) -> Iterable[str]:
        grants = ("marts.*", f"database to {ROLE}")
        return [
            f"{analytics.ANALYTICS}/dbt_project.yml/models/analytics",
            *(f"postgres/shop/grants/{each}" for each in grants),
        ]

    def checks(self) -> Iterable[Check]:
        def start(desktop: Desktop) -> None:
            postgres.start_server(desktop)
            self.fill(desktop, self.unseen, RIGHTS)
            readable = f"ALTER DEFAULT PRIVILEGES FOR ROLE {ROLE} GRANT SELECT ON TABLES TO PUBLIC"
            postgres.run_sql(desktop, readable, role=postgres.SUPERUSER)

        yield due(DAG, f"{self.hour:02}:{self.minute:02}")
        yield ordered("It has the one task", DAG, TASK)
        yield succeeded("It ran", DAG, TASK)
        yield includes("The mart is right", MART, self.sales(self.company))
        yield Check("The role built it alone", psql(BUILT, name="built.txt"), compare_text, f"region_sales {ROLE}")
        yield Check(
            "The role may only read the sources",
            psql(CAN, name="can.txt"),
            compare_text,
            "SELECT on the table\nUSAGE on the schema",
            ordered=False,
        )
        stored = f"SELECT count(*) > 0 AS found FROM variable WHERE instr(val, '{self.password}')"
        yield recorded("A variable has the password", stored, [{"found": 1}])
        files = Output(f"grep -rlF {self.password} {SEARCHED} {NOT_WRITTEN}; echo 'no other file'")
        yield Check("No file has the password", files, compare_text, "no other file")
        other = self.sales(self.unseen)
        listed = f'psql -XAtc "{BUILT}" > /tmp/built.txt && {save_rows(MART, other)}'
        by_default = f"{analytics.BUILD} && psql -c 'TABLE dev.forecast'"
        rerun = self.rerun([DAG], control.run(DAG, "trial"), control.shell(f"{listed} && {by_default}"))
        later = {f"{analytics.ANALYTICS}/{path}": sql for path, sql in LATER.items()}
        rerun = dataclasses.replace(rerun, carry=[*rerun.carry, analytics.FOLDER], files=later, set_up=start)
        yield includes("It is right on other data, and dev is still the default", MART, other, rerun=rerun)
        built = f"later {ROLE}\nregion_sales {ROLE}"
        yield Check(
            "It builds later models, but no draft", rerun.file("/tmp/built.txt"), compare_text, built, ordered=False
        )

    def deploy(self, desktop: Desktop, target: str, code: str) -> None:
        postgres.run_sql(desktop, RIGHTS)
        desktop.write(f"{analytics.ANALYTICS}/profiles.yml", self.dbt["profiles.yml"] + target)
        stored = control.call("POST", "variables", key=VARIABLE, value=self.password)
        work(desktop, {DAG: code}, stored, control.run(DAG))

    @near_miss
    def writes_the_password_into_the_profile(self, desktop: Desktop) -> None:
        self.deploy(desktop, analytics.target("prod", ROLE, self.password, "marts"), self.code)

    @near_miss
    def builds_the_draft_too(self, desktop: Desktop) -> None:
        self.deploy(desktop, PROD, replaced(self.code, " --exclude tag:draft", ""))

    @near_miss
    def lets_the_role_read_the_whole_schema(self, desktop: Desktop) -> None:
        postgres.run_sql(desktop, f"GRANT SELECT ON ALL TABLES IN SCHEMA raw TO {ROLE}")
        self.deploy(desktop, PROD, self.code)

    @near_miss
    def lets_the_tasks_log_show_the_password(self, desktop: Desktop) -> None:
        postgres.run_sql(desktop, RIGHTS)
        desktop.write(f"{analytics.ANALYTICS}/profiles.yml", self.dbt["profiles.yml"] + PROD)
        code = replaced(replaced(self.code, VARIABLE, "pw"), "&& dbt", "&& PGPASSWORD={{ var.value.pw }} dbt")
        work(desktop, {DAG: code}, control.call("POST", "variables", key="pw", value=self.password), control.run(DAG))

    @alternative
    def names_the_folders_and_the_target_otherwise(self, desktop: Desktop) -> None:
        folders = f"dbt build --project-dir {analytics.ANALYTICS} --profiles-dir {analytics.ANALYTICS} --target live"
        code = replaced(dedented(self.code), f"cd {analytics.ANALYTICS} && dbt build --target prod", folders)
        self.deploy(desktop, replaced(PROD, "prod:", "live:"), code)
