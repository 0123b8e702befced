"""The two long jobs of the night, Meltano and dbt, and a feed that we no longer send."""

from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG
from larkfell import house

ONE_AT_A_TIME = {"max_active_runs": 1}

with DAG(
    "shop_sync",
    doc_md="Copies the shop's tables into `raw_shop`, from their bookmarks on.",
    schedule="30 0 * * *",
    tags=["load"],
    **house.nightly("dmitri.patel") | ONE_AT_A_TIME,
):
    BashOperator(task_id="meltano", bash_command="cd ~/platform/elt && meltano run nightly")

with DAG(
    "build_warehouse",
    doc_md="Seeds, snapshots and models, and then their tests. It builds from whatever has been loaded by then.",
    schedule="45 4 * * *",
    tags=["dbt"],
    **house.nightly("sanjay.larsen") | ONE_AT_A_TIME,
):
    build = BashOperator(task_id="build", bash_command="cd ~/platform/dbt && dbt build --exclude-resource-type test")
    test = BashOperator(task_id="test", bash_command="cd ~/platform/dbt && dbt test")

    build >> test


with DAG(
    "marketplace_stock",
    doc_md="Retired. The marketplace has read stock straight from the shop since November. Leave it paused.",
    schedule="45 6 * * *",
    end_date=house.START.add(days=5),
    tags=["export", "retired"],
    **house.nightly("dmitri.patel"),
):
    BashOperator(
        task_id="export",
        bash_command="psql --csv -c 'select sku, units from marts.stock_on_hand' -o ~/outbox/marketplace/stock.csv",
    )
