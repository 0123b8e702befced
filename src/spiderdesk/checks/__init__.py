"""Pure comparisons of an answer with what was expected.

Each takes the path of an untrusted file and plain data, and returns a `Comparison`. See docs/checks.md.
"""

from spiderdesk.checks.answer_file import Unreadable, judged
from spiderdesk.checks.comparison import Comparison
from spiderdesk.checks.databases.catalogue import POSTGRES_CATALOGUE, compare_catalogue
from spiderdesk.checks.databases.compare import compare_database, compare_database_unchanged, compare_query
from spiderdesk.checks.documents import compare_json, compare_yaml
from spiderdesk.checks.figures import compare_figure
from spiderdesk.checks.files import compare_file_unchanged, compare_folder_unchanged, compare_text
from spiderdesk.checks.grading import by_item, graded, quality_of
from spiderdesk.checks.notebooks import compare_notebook, compare_notebook_unchanged
from spiderdesk.checks.pictures import compare_picture
from spiderdesk.checks.tables import Table, compare_rows, compare_tables, read_table
from spiderdesk.checks.workbooks.cells import compare_cells, compare_formats, compare_formulas
from spiderdesk.checks.workbooks.charts import compare_chart
from spiderdesk.checks.workbooks.layout import compare_layout
from spiderdesk.checks.workbooks.pivots import compare_pivot
from spiderdesk.checks.workbooks.rules import compare_conditional_format, compare_validation
from spiderdesk.checks.workbooks.unchanged import compare_workbook_unchanged

__all__ = [
    "POSTGRES_CATALOGUE",
    "Comparison",
    "Table",
    "Unreadable",
    "by_item",
    "compare_catalogue",
    "compare_cells",
    "compare_chart",
    "compare_conditional_format",
    "compare_database",
    "compare_database_unchanged",
    "compare_figure",
    "compare_file_unchanged",
    "compare_folder_unchanged",
    "compare_formats",
    "compare_formulas",
    "compare_json",
    "compare_layout",
    "compare_notebook",
    "compare_notebook_unchanged",
    "compare_picture",
    "compare_pivot",
    "compare_query",
    "compare_rows",
    "compare_tables",
    "compare_text",
    "compare_validation",
    "compare_workbook_unchanged",
    "compare_yaml",
    "graded",
    "judged",
    "quality_of",
    "read_table",
]
