"""Loads whatever is new in some feeds of `~/platform/ingest/feeds.toml`. The models change when dbt next runs."""

from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG
from larkfell import house

# Each Dag's feeds, and its pool.
LOADS = {
    "load_tills": ("'till-*'", "warehouse"),
    "load_suppliers": ("tallpine redmesa quarry bergwerk valdorso fellside laurentide kitayama", "warehouse"),
    "load_carriers": ("bluejay overland zipline", "warehouse"),
    "load_rates": ("'rates-*'", "gateway"),
    "load_ad_spend": ("'ads-*'", "gateway"),
    "load_payouts": ("payouts", "gateway"),
}

for name, (feeds, pool) in LOADS.items():
    settings = house.nightly("kavya.dubois", pool) | {"max_active_runs": 1}
    with DAG(name, doc_md=__doc__, schedule="0 4 * * *", tags=["load"], **settings):
        BashOperator(task_id="ingest", bash_command=f"ingest {feeds}")
