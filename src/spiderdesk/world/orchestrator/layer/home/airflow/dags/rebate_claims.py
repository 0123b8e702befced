"""The daily rebate claim: what a carrier owes us back on a day's freight charges.

The carrier books a claim each time that `announce` mails it, so that task must run only once for a day.
"""

from airflow.sdk import DAG
from larkfell import house
from larkfell.exports import Announce, Extract, Publish

CARRIERS = {
    "bluejay": "viktor.abara@bluejayparcel.example",
    "overland": "farah.chen@overlandground.example",
    "zipline": "gustavo.gupta@ziplineexpress.example",
}
QUERY = """
    select region, parcels, round(charges, 2) as charges, round(charges * :'percent' * 0.01, 2) as rebate
    from marts.carriers_daily
    where day = :'day' and carrier = :'carrier'
"""

for carrier, contact in CARRIERS.items():
    with DAG(
        f"rebate_claim_{carrier}",
        doc_md=__doc__,
        schedule="30 6 * * *",
        tags=["export", "logistics", "mails-outside"],
        **house.nightly("dmitri.patel"),
    ):
        extract = Extract(
            task_id="extract",
            query=QUERY,
            day="{{ ds }}",
            values={"carrier": carrier, "percent": "{{ var.value.rebate_percent_" + carrier + " }}"},
        )
        publish = Publish(task_id="publish", path=carrier + "/claim_{{ ds }}.csv")
        announce = Announce(task_id="announce", to=contact, subject="[claim] Larkfell rebate for {{ ds }}", retries=0)

        extract >> publish >> announce
