"""Run by Superset as it starts. It points Google's client at the emulator, as the user's environment does."""

import os

os.environ["BIGQUERY_EMULATOR_HOST"] = "http://127.0.0.1:9050"
os.environ["GOOGLE_APPLICATION_CREDENTIALS"] = "/opt/bigquery/etc/credentials.json"
os.environ["GOOGLE_CLOUD_PROJECT"] = "shop"
