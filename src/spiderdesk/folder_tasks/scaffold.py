"""Writes a task folder that is already right, so that its author can change one thing at a time."""

import shutil
from pathlib import Path

from spiderdesk.checks import read_table
from spiderdesk.company import Company, csv_file
from spiderdesk.errors import UsageError
from spiderdesk.tasks.scaffold import new_id
from spiderdesk.tasks.suite import TASK_FILE

_STARTERS = Path(__file__).with_name("starters")
_COLUMNS = ("order_id", "date", "region", "status", "amount")
_ORDERS = 60


def scaffold_folder(name: str, suite: Path, kind: str) -> tuple[str, Path]:
    """Returns the task's id and its task.toml."""
    task_id = new_id(name, suite)
    if (folder := suite / task_id).exists():
        raise UsageError(f"{folder} exists, and was left as it is")
    # An installed package's files may be read-only, and these are to be edited.
    for source in (path for path in (_STARTERS / kind).rglob("*") if path.is_file()):
        (target := folder / source.relative_to(_STARTERS / kind)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, target)
    for each in ("orders", "unseen"):
        orders = [{column: getattr(order, column) for column in _COLUMNS} for order in Company(each).orders(_ORDERS)]
        (folder / f"{each}.csv").write_bytes(csv_file(orders))
    if kind == "workbook":
        _write_workbooks(folder)
    return task_id, folder / TASK_FILE


def _write_workbooks(folder: Path) -> None:
    import openpyxl

    table, book = read_table(folder / "orders.csv"), openpyxl.Workbook()
    orders, summary = book.worksheets[0], book.create_sheet("Summary")
    orders.title, orders.column_dimensions["B"].width = "Orders", 12
    for row in (table.columns, *table.rows):
        orders.append(list(row))
    summary.append(["region", "revenue"])
    for region in sorted({each["region"] for each in table.records()}):
        summary.append([region])
    book.save(folder / "sales.xlsx")
    for number in range(2, summary.max_row + 1):
        summary[f"B{number}"] = f'=SUMIFS(Orders!E:E,Orders!C:C,A{number},Orders!D:D,"<>cancelled")'
    book.save(folder / "solved.xlsx")
    (folder / "orders.csv").unlink()
