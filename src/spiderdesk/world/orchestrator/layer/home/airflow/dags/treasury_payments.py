"""The treasury export: online payments by method, for the cash forecast."""

from airflow.sdk import DAG
from larkfell import house
from larkfell.exports import Extract, Publish

QUERY = """
    select method, sum(payments) as payments, round(sum(fees), 2) as fees, round(sum(amount), 2) as amount
    from marts.payments_daily
    where day = :'day' and method = any(string_to_array(:'keys', ','))
    group by method
"""

with DAG(
    "treasury_payments",
    doc_md=__doc__,
    schedule="10 6 * * *",
    tags=["export", "finance"],
    **house.nightly("sanjay.larsen"),
):
    cards = Extract(
        task_id="cards",
        query=QUERY,
        day="{{ ds }}",
        values={"keys": "card"},
    )
    other_methods = Extract(
        task_id="other_methods",
        query=QUERY,
        day="{{ ds }}",
        values={"keys": "wallet,gift_card"},
    )
    publish = Publish(
        task_id="publish",
        path="treasury/payments_{{ ds }}.csv",
    )

    cards >> publish
    other_methods >> publish
