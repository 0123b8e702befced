"""Templates that were written for the screen, solved with `Shell` alone.

A solution takes from its task only what the request says, and reads the rest in the guest.
"""

import inspect
import json

import pytest

import spiderdesk
from spiderdesk.actions import Done, Shell
from spiderdesk.tasks.suite import Suite

SUPERSET = """
    API=localhost:8088/api/v1
    token=$(curl -sSf --json @- $API/security/login < ~/.config/superset/login.json | jq -r .access_token)
    signed() { curl -sS --fail-with-body -b /tmp/jar -c /tmp/jar -H "Authorization: Bearer $token" "$@"; }
    csrf=$(signed $API/security/csrf_token/ | jq -r .result)
    ask() { signed -H "X-CSRFToken: $csrf" "$@"; }
"""
TRACKER = """
    REST=localhost:8070/REST/2.0
    ask() { curl -sS --fail-with-body -u "analyst:$(awk '/^passwd/ {print $2}' ~/.rtrc)" "$@"; }
"""


def checkout_funnel(task):
    metric = {"expressionType": "SQL", "sqlExpression": "count(DISTINCT visitor)", "label": "visitors"}
    shown = {"expressionType": "SQL", "clause": "WHERE", "sqlExpression": f"{task.column} = $${task.value}$$"}
    params = {"viz_type": "funnel", "groupby": ["stage"], "metric": metric, "adhoc_filters": [shown]}
    query = {
        "columns": ["stage"],
        "metrics": [metric],
        "filters": [{"col": task.column, "op": "==", "val": task.value}],
    }
    chart = f"""{{
        slice_name: "{task.title}", viz_type: "funnel", datasource_type: "table", datasource_id: $id,
        params: {json.dumps(params)} | tojson,
        query_context: {{datasource: {{$id, type: "table"}}, queries: [{json.dumps(query)}]}} | tojson
    }}"""
    yield SUPERSET
    yield f"ask $API/dataset/ | jq '.result[0].id as $id | {chart}' | ask --json @- $API/chart/"


def hand_over_tickets(task):
    yield TRACKER
    yield f"""
        heir=$(ask $REST/users --json '[{{"field": "RealName", "value": "{task.heir.real_name}"}}]' | jq .items[0].id)
        query="Owner = '{task.leaver.name}' AND Status = '__Active__'"
        for id in $(ask -G $REST/tickets --data-urlencode "query=$query" | jq -r .items[].id); do
            ask -X PUT $REST/ticket/$id --json "{{\\"Owner\\": $heir}}"
        done
    """


def chart_workload(task):
    """The REST API cannot save a search."""
    yield TRACKER
    yield f"""
        curl -sSf -o /dev/null localhost:8070/Search/Chart.html -d GroupBy=Owner.Name -d ChartStyle=pie \\
            --data-urlencode "Query=Queue = '{task.queue}' AND Status = '__Active__'" -d SavedSearchSave=Save \\
            --data-urlencode 'SavedSearchDescription={task.name}' \\
            -d SavedSearchOwner=RT::User-$(ask $REST/user/analyst | jq .id)
    """


def grant_rights(task):
    """Nor can it grant a right."""
    yield TRACKER
    yield f"""
        queue=$(ask $REST/queue/{task.queue} | jq .id)
        group=$(ask $REST/groups --json '[{{"field": "Name", "value": "{task.group}"}}]' | jq -r .items[0].id)
        page=localhost:8070/Admin/Queues/GroupRights.html?id=$queue field=$group-RT::Queue-$queue
        held=$(curl -sSf $page | tr -d '\\n' | grep -oP "name=\\"CheckRights-$field\\"\\s+value=\\"\\K[^\\"]*" || true)
        curl -sSf -o /dev/null $page -d CheckACL=$field -d "CheckRights-$field=$held" \\
            -d SetRights-$field=SeeQueue -d SetRights-$field=ShowTicket -d SetRights-$field={task.wanted[2]}
    """


def pause_for_outage(task):
    yield f"""
        token=$(curl -sSf localhost:8080/auth/token | jq -r .access_token)
        curl -sSf -H "Authorization: Bearer $token" 'localhost:8080/api/v2/dags?tags={task.system}' |
            jq -r '.dags[] | select(.owners != ["{task.exempt}"]).dag_id' | xargs -n 1 airflow dags pause
    """


def materialize_selection(task):
    selection = f'key:"{task.feed}"+ and not key:"{task.frozen}"'
    yield f"cd ~/pipelines; dagster asset materialize -f definitions.py --select '{selection}'"


def stop_automations(task):
    """A shell can read the code that says what each one launches."""
    yield f"""
        cd ~/pipelines
        python - <<'END' | while read -r kind name; do dagster $kind stop $name < /dev/null; done
        import dagster as dg
        from definitions import defs

        shop = defs.get_repository_def()
        for kind, found in (("schedule", shop.schedule_defs), ("sensor", shop.sensor_defs)):
            for each in found:
                if dg.AssetKey("{task.feed}") in shop.get_job(each.job_name).asset_layer.executable_asset_keys:
                    print(kind, each.name)
        END
    """


def import_fair_leads(task):
    options = f"FORMAT csv, HEADER, ENCODING 'WIN1252', DELIMITER '{task.delimiter}', NULL '{task.marker}'"
    yield f'psql -c "COPY leads FROM STDIN ({options})" < ~/Downloads/fair-leads.csv'


def monthly_totals(task):
    amount, date, region, status = (f"Orders!{letter}:{letter}" for letter in task.letters())
    formula = (
        f'=SUMIFS({amount},{date},">="&A{{row}},{date},"<"&EDATE(A{{row}},1),'
        f'{region},"{task.region}",{status},"<>cancelled")'
    )
    yield f"""
        python - <<'END'
        import openpyxl

        book = openpyxl.load_workbook("Documents/orders.xlsx")
        for row in range(2, 14):
            book["Summary"].cell(row, 2, f{formula!r}).number_format = "#,##0.00"
        book.save("/tmp/orders.xlsx")
        END
    """
    yield "soffice --headless --convert-to xlsx --outdir Documents /tmp/orders.xlsx"


def refund_pivot(task):
    """openpyxl makes no pivot table, so this takes a macro."""
    largest = f"pandas.read_excel('Documents/refunds.xlsx').groupby('{task.down}').amount.sum().idxmax()"
    yield f"""
        largest=$(python -c "import pandas; print({largest})")
        cat > ~/.config/libreoffice/4/user/basic/Standard/Module1.xba <<END
        <script:module xmlns:script="http://openoffice.org/2000/script"
            script:name="Module1" script:language="StarBasic">
        Sub Main
            book = StarDesktop.loadComponentFromURL("file://$HOME/Documents/refunds.xlsx", "_blank", 0, Array())
            data = book.Sheets(0).createCursor()
            data.gotoEndOfUsedArea(True)
            book.Sheets.insertNewByName("Overview", 1)
            pivots = book.Sheets(1).DataPilotTables
            pivot = pivots.createDataPilotDescriptor()
            pivot.SourceRange = data.RangeAddress
            pivot.DataPilotFields.getByName("{task.down}").Orientation = 2
            pivot.DataPilotFields.getByName("{task.across}").Orientation = 1
            pivot.DataPilotFields.getByName("amount").Orientation = 4
            pivots.insertNewByName("Sums", book.Sheets(1).getCellByPosition(0, 0).CellAddress, pivot)

            Dim rule(0) As New com.sun.star.sheet.TableFilterField
            rule(0).Field = {list(vars(task.refunds[0])).index(task.down)}
            rule(0).Operator = com.sun.star.sheet.FilterOperator.EQUAL
            rule(0).StringValue = "$largest"
            book.DatabaseRanges.addNewByName("Listed", data.RangeAddress)
            listed = book.DatabaseRanges.getByName("Listed")
            listed.AutoFilter = True
            listed.FilterDescriptor.ContainsHeader = True
            listed.FilterDescriptor.FilterFields = rule()
            listed.refresh()
            book.store()
            book.close(True)
        End Sub
        </script:module>
        END
    """
    yield "soffice --headless macro:///Standard.Module1.Main"


def rerun_report(task):
    source = json.dumps(f'REGION = "{task.region}"\nQUARTER = {task.quarter}')
    yield f"cd ~/report; jq '.cells[1].source = {source}' channels.ipynb > /tmp/new; mv /tmp/new channels.ipynb"
    yield "jupyter execute --inplace channels.ipynb"


def rescue_scans(task):
    """Its set-up needs the screen, and leaves the scans in a kernel that the shell can reach."""
    table = f"pandas.DataFrame(sum({task.name}, []), columns={json.dumps(task.columns)})"
    yield f"""
        kernel=$(curl -sSf localhost:8888/api/sessions | jq -r .[0].kernel.id)
        curl -sSf -b _xsrf=any -H 'X-XSRFToken: any' -X POST localhost:8888/api/kernels/$kernel/interrupt
        echo 'import pandas; {table}.to_csv("scans.csv", index=False)' > /tmp/save.py
        until jupyter run --existing $kernel /tmp/save.py && test -e ~/stocktake/scans.csv; do sleep 0.2; done
    """


SOLUTIONS = {
    "superset": [checkout_funnel],
    "tracker": [hand_over_tickets, chart_workload, grant_rights],
    "airflow": [pause_for_outage],
    "dagster": [materialize_selection, stop_automations],
    "postgres": [import_fair_leads],
    "calc": [monthly_totals, refund_pivot],
    "jupyter": [rerun_report, rescue_scans],
}


@pytest.mark.slow
@pytest.mark.parametrize(("app", "solution"), [(app, each) for app, some in SOLUTIONS.items() for each in some])
def test_a_template_is_solved_through_the_shell_alone(app, solution):
    with spiderdesk.Episode(f"{app}/{solution.__name__.replace('_', '-')}", seed=1, track="shell") as episode:
        for command in ["set -eo pipefail", *solution(episode.task)]:
            (result,) = episode.step([Shell(inspect.cleandoc(command), timeout=120)]).results
            assert result.ok, result.output
        assert episode.desktop.has_screen == (solution is rescue_scans)
        episode.step([Done()])
        verdict = episode.finish()
    assert verdict.score == 1, verdict


@pytest.mark.slow
@pytest.mark.parametrize("folder", sorted({task_id.partition("/")[0] for task_id in Suite().select()}))
def test_templates_are_set_up_with_no_screen_and_doing_nothing_fails(folder):
    tasks = map(Suite().load, Suite().select([folder]))
    for task in [task for task in tasks if "shell" not in task.unavailable_in][:2]:
        with spiderdesk.Episode(task, track="shell") as episode:
            assert not episode.desktop.has_screen
            assert {each.app for each in episode.desktop.opened} <= set(task.app_names())
            assert ("soffice" in episode.instruction) == ("calc" in task.app_names())
            episode.step([Done()])
            assert episode.finish().score == 0
