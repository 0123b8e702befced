"""The settings that every Dag has. The handbook's page on Airflow gives the reasons."""

import pendulum

# The day on which we moved to Airflow 3. Earlier runs were not carried over.
START = pendulum.datetime(2025, 10, 27, tz="America/Denver")


def nightly(owner, pool="warehouse"):
    return {
        "start_date": START,
        "catchup": True,
        "max_active_runs": 2,
        "default_args": {"owner": owner, "pool": pool, "retries": 2, "retry_delay": pendulum.duration(minutes=5)},
    }
