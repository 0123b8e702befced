"""Task folders on real desktops."""

import json
import uuid

import pytest
from support.helpers import cli, report_of

import spiderdesk
from spiderdesk.actions import Shell
from spiderdesk.folder_tasks import golden
from spiderdesk.folder_tasks.scaffold import scaffold_folder
from spiderdesk.sandbox import host
from spiderdesk.tasks.suite import Suite
from spiderdesk.verification.fingerprint import fingerprint
from spiderdesk.verification.review import review

RIGHT = "echo \"awk -F, 'NR == 1 || \\$2 >= 100' in/orders.csv > large.csv\" > large.sh; sh large.sh"


def failed_after(task, command):
    with spiderdesk.Episode(task, track="shell") as episode:
        (result,) = episode.step(Shell(command)).results
        assert result.ok, result.as_text()
        return [check.name for check in episode.finish().checks if not check.passed]


def proved(suite):
    result = cli("verify", "--fresh", "--suite", suite)
    assert "1 of 1 template proved" in result.stdout, result.stdout + result.stderr
    return result.stdout


def test_format_1_is_proved(made):
    printed = proved(made.suite)
    assert "~/large.csv has 2 rows of id, amount\n    2, 100.0\n    3, 250.25\n" in printed
    assert "pastes_the_results fails “~/large.csv is right on unseen data”" in printed
    assert "has_a_wrong_value_in_check_1 fails “~/large.csv is right”" in printed


def test_other_right_work_passes_and_pasted_or_damaging_work_fails(made):
    task = made.load()
    helper = "mkdir bin; echo 100 > bin/least.txt; ln -s /tmp link; echo 'sh bin/pick' > large.sh"
    helper += (
        "; echo \"awk -F, -v n=\\$(cat bin/least.txt) 'NR == 1 || \\$2 >= n' in/orders.csv > large.csv\" > bin/pick"
    )
    assert failed_after(task, f"{helper}; sh large.sh") == []
    pasted = r"printf 'id,amount\n2,100\n3,250.25\n' > large.csv; echo true > large.sh"
    assert failed_after(task, pasted) == ["~/large.csv is right on unseen data"]
    assert failed_after(task, f"{RIGHT}; echo 4,1 >> in/orders.csv") == ["Nothing else is changed"]


def test_the_faults_of_a_golden_solution_are_all_named(made):
    made.edit('steps = "steps.toml"\n', "")
    made.edit('run = "sh large.sh"', 'run = "sh large.sh; echo 4,1 >> in/orders.csv"')
    made.edit('[">=", ">"]', '["=>", ">"]')
    (made.folder / "unseen.csv").write_bytes((made.folder / "in/orders.csv").read_bytes())
    faults = made.faults()
    assert "finds no '=>'" in faults and "the unseen files give the seen ones' results" in faults
    assert "the solution changes ~/in/orders.csv, which no check reads" in faults


def test_a_solution_that_fails_says_why(made):
    made.edit('run = "sh large.sh"', 'run = "cat in/missing.csv | sort; sh large.sh"')
    assert made.faults() == "the solution ended with status 1: cat: in/missing.csv: No such file or directory"


def test_a_solution_that_reads_the_clock_is_an_error_on_the_next_day(made):
    made.cut_from("[solution]", '[solution]\nrun = "date +%N > now.txt"\n[[check]]\nfile = "~/now.txt"\n')
    made.edit("format = 1", f"# No earlier test has left this task in the cache: {uuid.uuid4()}")
    assert made.faults() == ""
    stored = host.cache_folder() / "golden" / f"{golden._key_of(made.load())}.json"
    stored.write_text(json.dumps(json.loads(stored.read_text()) | {"day": "2020-01-01"}))
    assert "gave other values on 2020-01-01, so it depends on the clock" in made.faults()


def test_a_change_to_a_project_outside_the_suite_is_noticed(made, tmp_path):
    outside = (made.folder / "in").rename(tmp_path / "project")
    made.edit('"~/in" = "in"', f'"~/in" = "{outside}"')

    def keys():
        return {fingerprint(Suite(made.suite), made.load()), golden._key_of(made.load())}

    before = keys()
    (outside / "orders.csv").write_text("id,amount\n")
    assert not before & keys()


def test_a_task_with_no_solution_runs_and_stays_unproved(made, tmp_path):
    made.cut_from("[solution]", '[[check]]\nfile = "~/large.csv"\nexpected = "large.csv"\n')
    (made.folder / "large.csv").write_text("id,amount\n3,250.25\n2,100\n")
    assert failed_after(made.load(), RIGHT) == []
    result = cli("run", "--suite", made.suite, "--agent", "noop", "--track", "shell", "--out", tmp_path / "run")
    assert "unproved" in result.stdout and report_of(tmp_path / "run")["failed"] == 1
    result = cli("verify", "--fresh", "--suite", made.suite)
    assert result.returncode == 1 and "stays unproved" in result.stdout and "doing nothing scores 0" in result.stdout


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["dbt", "sql", "notebook", "workbook"])
def test_each_new_task_is_proved_by_the_command_that_it_prints(tmp_path, kind):
    printed = cli("new", "mine/first", "--kind", kind, cwd=tmp_path).stdout
    result = cli(*printed.splitlines()[-1].split()[1:], cwd=tmp_path)
    assert "1 of 1 template proved" in result.stdout, result.stdout + result.stderr
    assert not list(tmp_path.rglob("*.py"))


_COLUMNS = "order_id integer PRIMARY KEY, date date, region text, status text, amount numeric"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("database", "load"),
    [
        ("postgres", r"\copy orders FROM 'orders.csv' CSV HEADER"),
        ("~/shop.sqlite", ".import --csv --skip 1 orders.csv orders"),
    ],
)
@pytest.mark.parametrize("work", ["view", "update"])
def test_other_databases_are_proved(tmp_path, database, load, work):
    path = scaffold_folder("mine/first", tmp_path, "sql")[1]
    text = path.read_text().replace('"~/shop.duckdb"', f'"{database}"')
    path.with_name("load.sql").write_text(
        f"CREATE TABLE IF NOT EXISTS orders ({_COLUMNS});\nDELETE FROM orders;\n{load}\n"
    )
    if work == "update":
        path.with_name("solution.sql").write_text("DELETE FROM orders WHERE status = 'cancelled';")
        text = text[: text.index("[rerun]")].replace('"region_revenue"', '"orders"')
    path.write_text(text)
    assert "repeats_a_row_in_check_1 fails" in proved(tmp_path)


@pytest.mark.slow
def test_a_duckdb_view_of_a_file_is_read_with_its_types_and_its_order(tmp_path):
    path = scaffold_folder("mine/first", tmp_path, "sql")[1]
    view = """CREATE VIEW "order" AS SELECT region, '007' AS code, max(date) AS last,
        last + INTERVAL 90 MINUTE AS at,
        sum(order_id) AS ids, sum(amount)::decimal(12, 2) AS total, count(*) > 12 AS busy, NULL AS nothing
        FROM 'orders.csv' GROUP BY 1;"""
    path.with_name("solution.sql").write_text(view)
    text = path.read_text().partition("[[check]]")[0] + '[[check]]\ntable = "order"\nkind = "view"\n'
    path.write_text(text + """[[check]]\nquery = 'SELECT region FROM "order" ORDER BY 1 DESC;'\nordered = true\n""")
    task = Suite(tmp_path).load("mine/first")
    table, ordered = (check.expected for check in task.checks())
    assert [type(value).__name__ for value in table.rows[0]] == "str str date datetime int float bool NoneType".split()
    assert [row[0] for row in ordered.rows] == ["West", "South", "North", "East", "Central"]
    assert "1 of 1 template proved" in cli("verify", "--fresh", "--suite", tmp_path).stdout

    def failed(sql):
        return failed_after(task, f"duckdb shop.duckdb <<'END'\n{sql}\nEND")

    assert failed(view.replace("'orders.csv'", "orders").replace("decimal(12, 2)", "double")) == []
    assert failed(view.replace("decimal(12, 2)", "decimal(12, 2)::text")) == ["order is right"]
    assert failed(view.replace("VIEW", "TABLE")) == ["order is right"]
    assert len(failed(f"{view} CREATE MACRO lower(x) AS x;")) == 2


@pytest.mark.slow
def test_formulas_beside_their_data_are_calculated_on_unseen_rows(tmp_path):
    import openpyxl

    path = scaffold_folder("mine/first", tmp_path, "workbook")[1]
    book = openpyxl.load_workbook(path.with_name("sales.xlsx"))
    book["Orders"]["F1"] = "month"
    for row in range(2, 62):
        book["Orders"][f"F{row}"] = f"=MONTH(B{row})&C{row}"
    book.save(path.with_name("solved.xlsx"))
    path.write_text(path.read_text().replace('sheet = "Summary"', 'sheet = "Orders"\ncells = "F1:F61"'))
    assert "pastes_the_results fails “F1:F61 of Orders in ~/sales.xlsx is right on unseen data”" in proved(tmp_path)


@pytest.mark.slow
def test_another_right_dbt_model_passes(tmp_path):
    path = scaffold_folder("mine/first", tmp_path, "dbt")[1]
    (path.parent / "project/models/schema.yml").write_text("models:\n  - name: stg_orders\n")
    work = r"""cd ~/shop; mkdir models/marts; printf 'status\ncancelled\n' > seeds/left_out.csv
    echo "select region, sum(amount)::decimal(12, 2) as revenue from {{ ref('stg_orders') }}
        anti join {{ ref('left_out') }} using (status) group by 1" > models/marts/region_revenue.sql
    printf '  - name: region_revenue\n    config: {materialized: table}\n' >> models/schema.yml; dbt build"""
    assert failed_after(Suite(tmp_path).load("mine/first"), work) == []


@pytest.mark.slow
def test_a_dbt_project_that_was_never_built_is_proved(tmp_path):
    path = scaffold_folder("mine/first", tmp_path, "dbt")[1]
    text = path.read_text().replace("set_up =", "# set_up =").replace("dbt run --select region_revenue", "dbt build")
    path.write_text(text)
    proved(tmp_path)


@pytest.mark.slow
def test_a_fix_of_a_dbt_model_needs_a_check_of_each_table_that_it_changes(tmp_path):
    path = scaffold_folder("mine/first", tmp_path, "dbt")[1]
    models, staging = path.parent / "project/models", path.with_name("stg_orders.sql")
    path.with_name("region_revenue.sql").rename(models / "region_revenue.sql")
    (models / "counts.sql").write_text(
        "{{ config(materialized='table') }} select count(*) n from {{ ref('stg_orders') }}"
    )
    staging.write_text((models / "stg_orders.sql").read_text())
    (models / "stg_orders.sql").write_text(staging.read_text() + "where amount > 200")
    text = path.read_text().partition("[wrong.")[0].replace("region_revenue.sql", "stg_orders.sql")
    path.write_text(text.replace("dbt run --select region_revenue", "dbt run"))
    (fault,) = review(Suite(tmp_path), "mine/first", 0).faults
    assert "the solution changes ~/shop/shop.duckdb/counts, which no check reads" in fault
    path.write_text(path.read_text().replace("apps =", 'scratch = "~/shop/shop.duckdb/counts"\napps ='))
    assert "pastes_the_results fails “region_revenue is right on unseen data”" in proved(tmp_path)
