"""The category export: units and net sales by category, which Buying's replenishment tool reads."""

from airflow.sdk import DAG
from larkfell import house
from larkfell.exports import Extract, Publish

QUERY = """
    select category, sum(units) as units, round(sum(net_sales), 2) as net_sales
    from marts.category_sales_daily
    where day = :'day' and category = any(string_to_array(:'keys', ','))
    group by category
"""

with DAG(
    "buying_categories",
    doc_md=__doc__,
    schedule="15 6 * * *",
    tags=["export", "buying"],
    **house.nightly("kavya.dubois"),
):
    camp_and_climb = Extract(
        task_id="camp_and_climb",
        query=QUERY,
        day="{{ ds }}",
        values={"keys": "Camping,Climbing"},
    )
    bike_and_boat = Extract(
        task_id="bike_and_boat",
        query=QUERY,
        day="{{ ds }}",
        values={"keys": "Cycling,Paddling"},
    )
    softgoods = Extract(
        task_id="softgoods",
        query=QUERY,
        day="{{ ds }}",
        values={"keys": "Clothing,Footwear"},
    )
    publish = Publish(
        task_id="publish",
        path="buying/categories_{{ ds }}.csv",
    )

    camp_and_climb >> publish
    bike_and_boat >> publish
    softgoods >> publish
