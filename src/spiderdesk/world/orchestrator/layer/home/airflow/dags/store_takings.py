"""The store takings export: each store's receipts and net sales, for Retail's morning call."""

from airflow.sdk import DAG
from larkfell import house
from larkfell.exports import Extract, Publish

QUERY = """
    select store_code, receipts, units, round(tax, 2) as tax, round(net_sales, 2) as net_sales
    from marts.store_sales_daily
    where day = :'day' and store_code = any(string_to_array(:'keys', ','))
"""

with DAG(
    "store_takings",
    doc_md=__doc__,
    schedule="5 6 * * *",
    tags=["export", "stores"],
    **house.nightly("kavya.dubois"),
):
    mountain = Extract(
        task_id="mountain",
        query=QUERY,
        day="{{ ds }}",
        values={"keys": "DEN,BOU,SLC,BOI"},
    )
    pacific = Extract(
        task_id="pacific",
        query=QUERY,
        day="{{ ds }}",
        values={"keys": "PDX,SEA"},
    )
    other_regions = Extract(
        task_id="other_regions",
        query=QUERY,
        day="{{ ds }}",
        values={"keys": "FLG,SAF,DLH,BTV"},
    )
    publish = Publish(
        task_id="publish",
        path="stores/takings_{{ ds }}.csv",
    )

    mountain >> publish
    pacific >> publish
    other_regions >> publish
