"""The daily revenue export: each channel's revenue, which Finance books in the general ledger."""

from airflow.sdk import DAG
from larkfell import house
from larkfell.exports import Extract, Publish

QUERY = """
    select channel, round(net_sales, 2) as net_sales, round(shipping, 2) as shipping, round(refunds, 2) as refunds,
        round(revenue, 2) as revenue
    from marts.revenue_daily
    where day = :'day' and channel = any(string_to_array(:'keys', ','))
"""

with DAG(
    "finance_revenue",
    doc_md=__doc__,
    schedule="0 6 * * *",
    tags=["export", "finance"],
    **house.nightly("sanjay.larsen"),
):
    own_sites = Extract(
        task_id="own_sites",
        query=QUERY,
        day="{{ ds }}",
        values={"keys": "web,app"},
    )
    other_online = Extract(
        task_id="other_online",
        query=QUERY,
        day="{{ ds }}",
        values={"keys": "phone,marketplace"},
    )
    stores = Extract(
        task_id="stores",
        query=QUERY,
        day="{{ ds }}",
        values={"keys": "store"},
    )
    publish = Publish(
        task_id="publish",
        path="finance/revenue_{{ ds }}.csv",
    )

    own_sites >> publish
    other_online >> publish
    stores >> publish
