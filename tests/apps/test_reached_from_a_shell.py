"""In the shell track, what an application says of itself is enough to read and to change something in it."""

import contextlib
import inspect
import re

import pytest

import spiderdesk
from spiderdesk.actions import Python, Shell
from spiderdesk.apps import api, postgres, tracker
from spiderdesk.company import Company, notebook, workbook
from spiderdesk.suite.tracker._desk import Desk

slow = pytest.mark.slow


class Offer:
    """An application's sentence, with the addresses and paths in it, and the shell to try them in."""

    def __init__(self, desktop, name):
        self.desktop, self.sentence = desktop, desktop.apps[name].offer_to_shell(desktop)
        self.addresses = re.findall(r"http://[\w:/.]*\w", self.sentence)
        self.paths = re.findall(r"~/[\w/.]*\w", self.sentence)

    def run(self, script):
        result = self.desktop.act(Shell(f"(set -eo pipefail\n{inspect.cleandoc(script)}\n)"))
        assert result.ok, result.output
        return result.output.strip()

    def follow(self, command, rest):
        assert f"`{command}`" in self.sentence
        return self.run(f"{command} {rest}")


@contextlib.contextmanager
def offered(name, *others, set_up=lambda desktop: None):
    with spiderdesk.Desktop([name, *others], track="shell") as desktop:
        set_up(desktop)
        offer = Offer(desktop, name)
        yield offer
        for python in ("python", "python3"):
            copy = "pandas.DataFrame({'n': [7]}).to_excel('/tmp/n.xlsx'); print(pandas.read_excel('/tmp/n.xlsx').n[0])"
            assert offer.run(f'PYTHONPATH=. {python} -c "import pandas, openpyxl; {copy}"') == "7"
        assert not {"Xvfb", "chromium"} & set(offer.run("ps -eo comm=").split())


def test_calc_stores_the_values_of_formulas():
    def set_up(desktop):
        desktop.write("~/a.xlsx", workbook({"Sums": [{"n": "=6*7"}]}))
        desktop.open("~/a.xlsx")

    with offered("calc", set_up=set_up) as offer:
        total = """python -c "import pandas; print(pandas.read_excel('{}').n.sum())" """
        assert offer.run(total.format("a.xlsx")) != "42"
        offer.follow("soffice --headless", "--convert-to xlsx --outdir saved a.xlsx")
        assert offer.run(total.format("saved/a.xlsx")) == "42"


@slow
def test_jupyter_runs_and_exports_a_notebook_and_its_server_answers():
    with offered("jupyter") as offer:
        offer.desktop.write("~/sum.ipynb", notebook("print(6 * 7007)"))
        offer.follow("jupyter execute --inplace", "sum.ipynb")
        assert "42042" in offer.follow("jupyter nbconvert", "--to markdown --stdout sum.ipynb")
        assert "42042" in offer.run(f"curl -sSf {offer.addresses[0]}/contents/sum.ipynb")


def test_a_python_action_has_pandas_too_and_a_desktop_with_no_track_has_none(shared_desktop):
    with spiderdesk.Desktop(track="hybrid") as desktop:
        assert desktop.act(Python("import pandas, openpyxl; print(pandas.Series([6, 7]).prod())")).output == "42\n"
    assert "No module named 'pandas'" in shared_desktop.run("python -c 'import pandas'").stderr


@slow
def test_jupyters_token_can_be_found_when_it_is_signed_out():
    with spiderdesk.Desktop(["jupyter"], track="shell", signed_out=True) as desktop:
        offer = Offer(desktop, "jupyter")
        token = re.search(r"token=(\S+)", offer.follow("jupyter server list", ""))[1]
        ask = f"curl -so /dev/null -w '%{{http_code}}' {offer.addresses[0]}/kernels"
        assert [offer.run(ask), offer.run(f"{ask} -H 'Authorization: token {token}'")] == ["403", "200"]


@slow
def test_superset_takes_its_login_and_keeps_its_files():
    with offered("superset") as offer:
        titles = f"""
            API={offer.addresses[0]}
            token=$(curl -sSf --json @- $API/security/login < {offer.paths[0]} | jq -r .access_token)
            ask() {{ curl -sSf -b /tmp/jar -c /tmp/jar -H "Authorization: Bearer $token" "$@"; }}
            ask $API/_openapi | jq -e '.paths["/api/v1/dashboard/"]' > /dev/null
            csrf=$(ask $API/security/csrf_token/ | jq -r .result)
            ask -H "X-CSRFToken: $csrf" --json '{{"dashboard_title": "Made"}}' $API/dashboard/ > /dev/null
            ask $API/dashboard/ | jq -r '.result[].dashboard_title'
        """
        assert offer.run(titles) == "Made"
        assert "Permission denied" in offer.run("! ls /opt/superset-metadata/home")


@slow
def test_the_trackers_password_has_the_rights_of_its_pages():
    desk = Desk(Company("shell"), 0)
    desk.queues.append("Payroll")
    ours, others = (desk.add(queue=queue, status="open") for queue in ("Data", "Payroll"))
    with offered("tracker", set_up=lambda desktop: tracker.apply(desktop, desk.calls())) as offer:
        rest = offer.addresses[0]
        account = f"""-u "$(awk '/^user/ {{u = $2}} /^passwd/ {{print u ":" $2}}' {offer.paths[0]})" """
        assert offer.run(f"curl -s {rest}/queues/all | jq -r .message") == "Unauthorized"
        resolve = f"""curl -s {account} -X PUT --json '{{"Status": "resolved"}}' {rest}/ticket/"""
        offer.run(f"{resolve}{ours.id}; {resolve}{others.id}")
        assert offer.run(f"curl -sSf {account} {rest}/ticket/{ours.id} | jq -r .Status") == "resolved"
        state = offer.desktop.run(f"{tracker.PRINT_STATE} | jq -r .tickets[].status", user=tracker.SERVER_USER)
        assert state.stdout.split() == ["resolved", "open"]
        assert "Permission denied" in offer.run("! ls /opt/tracker/state")


@slow
def test_airflows_command_and_api_share_their_state():
    with offered("airflow") as offer:
        rest, tokens = offer.addresses
        ask = f'curl -sSf -H "Authorization: Bearer $(curl -sSf {tokens} | jq -r .access_token)" {rest}/variables'
        offer.follow("airflow", "variables set first 1")
        offer.run(f"""{ask} --json '{{"key": "second", "value": "2"}}'""")
        assert offer.run(f"{ask}/first | jq -r .value") == "1"
        assert offer.follow("airflow", "variables get second | tail -1") == "2"


@slow
def test_dagsters_command_and_api_share_their_instance():
    code = "import dagster as dg\ndefs = dg.Definitions([dg.asset(lambda: 1, name='one')])\n"
    with offered("dagster") as offer:
        ask = f"""curl -sSf {offer.addresses[0]} --json '{{{{"query": "{{}}"}}}}' | jq -c .data"""
        assert offer.run(ask.format("{assetNodes {id}}")) == '{"assetNodes":[]}'
        offer.desktop.write(f"{offer.paths[0]}/definitions.py", code)
        offer.run(f"cd {offer.paths[0]}; dagster asset materialize -f definitions.py --select one")
        offer.run(ask.format("mutation {reloadWorkspace {__typename}}"))
        assert "runId" in offer.run(ask.format("{assetNodes {assetMaterializations {runId}}}"))


@slow
@pytest.mark.parametrize("front", ["pgadmin", "superset"])
def test_postgres_gives_the_role_that_the_screen_has(front):
    with offered("postgres", front) as offer:
        offer.follow("psql", "-c 'CREATE TABLE made AS SELECT 42 AS n'")
        assert offer.follow("psql", "-Atc 'SELECT n, current_user FROM made'") == f"42|{postgres.AGENT}"
        assert "failed" in offer.run(f"! psql -U {postgres.SUPERUSER} -c ''")


@slow
def test_postgraphile_reads_and_changes_what_its_role_may():
    table = "CREATE TABLE api.notes (id int PRIMARY KEY); GRANT SELECT, INSERT ON api.notes TO graphql"
    with offered("postgraphile", set_up=lambda desktop: postgres.run_sql(desktop, table)) as offer:
        ask = f"""curl -sf {offer.addresses[0]} --json '{{{{"query": "{{}}"}}}}'"""
        add = ask.format("mutation {createNote(input: {note: {id: 42}}) {note {id}}}")
        # The server may have read the schema before the table was made, and takes a moment to read it again.
        offer.run(f"until {add}; do sleep 0.1; done")
        assert offer.run(ask.format("{allNotes {nodes {id}}}") + " | jq .data.allNotes.nodes[].id") == "42"


@slow
@pytest.mark.parametrize(
    ("name", "command", "options"),
    [
        ("mysql", "mysql", "-Ne"),
        ("sqlite", "sqlite3", "made.db"),
        ("duckdb", "duckdb", "made.duckdb -csv -c"),
        ("snowflake", "snow", "sql --format csv -q"),
    ],
)
def test_a_database_takes_sql_from_its_command(name, command, options):
    with offered(name) as offer:
        offer.follow(command, f"{options} 'CREATE TABLE made AS SELECT 6 * 7007 AS n'")
        assert offer.follow(command, f"{options} 'SELECT n FROM made'").endswith("42042")
        if name == "snowflake":
            ask = "print(*connect().cursor().execute('SELECT n FROM made').fetchone())"
            assert offer.follow("python", f'-c "from snowflake.connector import connect; {ask}"').endswith("42042")


@slow
def test_bigquerys_command_and_client_are_signed_in():
    with offered("bigquery") as offer:
        offer.follow("bq", "mk made")
        offer.follow("bq", "query 'CREATE TABLE made.answer AS SELECT 6 * 7007 AS n'")
        ask = "print(*[row.n for row in Client().query('SELECT n FROM made.answer').result()])"
        assert offer.follow("python", f'-c "from google.cloud.bigquery import Client; {ask}"').endswith("42042")


@slow
def test_the_outside_service_answers_at_its_address():
    with offered("api", set_up=lambda desktop: api.serve(desktop, {"/rates": [42]})) as offer:
        assert offer.run(f"curl -sSf {offer.addresses[0]}/rates") == "[42]"


@slow
def test_dbt_builds_a_model():
    with offered("dbt") as offer:
        offer.desktop.write("~/dbt_project.yml", "{name: made, profile: made}")
        offer.desktop.write("~/profiles.yml", "made: {target: dev, outputs: {dev: {type: duckdb, path: made.duckdb}}}")
        offer.desktop.write("~/models/answer.sql", "select 6 * 7007 as n")
        offer.follow("dbt", "build")
        assert "42042" in offer.follow("dbt", "show --inline 'select n::text from answer'")


@slow
def test_meltano_runs_the_plugins_that_it_names():
    project = """
        default_environment: dev
        environments: [{name: dev}]
        plugins:
          extractors:
            - name: tap-postgres
              namespace: tap_postgres
              executable: tap-postgres
              capabilities: [catalog, discover]
              config: {host: 127.0.0.1, user: analyst, password: unused, database: shop, filter_schemas: [public]}
          loaders:
            - {name: target-csv, namespace: target_csv, executable: target-csv}
    """
    with offered("meltano", "postgres") as offer:
        postgres.run_sql(offer.desktop, "CREATE TABLE made AS SELECT 42042 AS n")
        offer.desktop.write("~/meltano.yml", inspect.cleandoc(project))
        offer.follow("meltano", "run tap-postgres target-csv")
        assert offer.run("cat $(find ~ -name '*made*.csv')").split() == ["n", "42042"]


@slow
def test_pyairbyte_syncs_from_a_connector_on_the_path():
    sync = """
        import airbyte
        source = airbyte.get_source("source-faker", {"count": 7}, streams=["users"], local_executable="source-faker")
        print(len(source.read()["users"].to_pandas()))
    """
    with offered("airbyte") as offer:
        offer.desktop.write("~/sync.py", inspect.cleandoc(sync))
        assert offer.follow("python", "sync.py 2> /dev/null").split()[-1] == "7"


def test_science_fits_a_model_and_reads_a_picture():
    with offered("science") as offer:
        libraries = "scipy, sklearn, statsmodels.api, lightgbm, matplotlib, pypdfium2, rapidfuzz, psycopg, numpy"
        fit = "lightgbm.LGBMRegressor(verbose=-1).fit(numpy.arange(100)[:, None], [42] * 100).predict([[3]])[0]"
        assert offer.follow("python", f'-W ignore -c "import {libraries}; print(round({fit}))"') == "42"
        page = "page = Image.new('L', (500, 120), 255); ImageDraw.Draw(page).text((20, 30), 'Total 4207', font_size=48)"
        offer.run(f"""python -c "from PIL import Image, ImageDraw; {page}; page.save('scan.png')" """)
        assert offer.follow("tesseract", "scan.png - 2> /dev/null") == "Total 4207"
        assert "has 4,096 MiB of memory, of which new files may take 1,024 MiB" in offer.sentence


def test_psycopg_connects_where_psql_does():
    with offered("postgres", "science") as offer:
        program = "import psycopg; print(*psycopg.connect().execute('SELECT current_user').fetchone())"
        assert offer.run(f'python -c "{program}"') == "analyst"
