"""run_all.py NOTEBOOK...: runs and saves each in its own folder, as if on a new kernel, but starts only one.

This file runs in a layer's build and stands alone.
"""

import importlib
import os
import sys


def main(paths: list[str]) -> None:
    nbformat, nbclient = importlib.import_module("nbformat"), importlib.import_module("nbclient")
    books = {os.path.abspath(path): nbformat.read(path, 4) for path in paths}
    cells = []
    for path, book in books.items():
        cells += [nbformat.v4.new_code_cell(f"%reset -f\n%cd -q {os.path.dirname(path)}"), *book.cells]
    whole = nbformat.v4.new_notebook()
    whole.cells = cells
    nbclient.NotebookClient(whole, kernel_name="python3", record_timing=False).execute()
    for path, book in books.items():
        for count, cell in enumerate((each for each in book.cells if each.cell_type == "code"), 1):
            for part in (cell, *(each for each in cell.outputs if "execution_count" in each)):
                part.execution_count = count
        book.metadata.language_info = whole.metadata.language_info
        nbformat.write(book, path)


if __name__ == "__main__":
    main(sys.argv[1:])
