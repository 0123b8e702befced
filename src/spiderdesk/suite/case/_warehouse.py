"""How the reference solvers, which run in the guest, reach the warehouse."""

import csv
import io
import subprocess


def psql(*commands: str, data: str = "") -> str:
    arguments = ["psql", "-Xq1", "-v", "ON_ERROR_STOP=1", *(f"--command={each}" for each in commands)]
    return subprocess.run(arguments, input=data, text=True, stdout=subprocess.PIPE, check=True).stdout


def rows(query: str) -> list[list[str]]:
    return list(csv.reader(io.StringIO(psql(f"COPY ({query}) TO STDOUT CSV"))))
