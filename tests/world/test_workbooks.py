import pytest

from spiderdesk.checks.workbooks.book import Workbook
from spiderdesk.desktop import Desktop
from spiderdesk.suite.calc import write_as_calc
from spiderdesk.world.office import intranet
from spiderdesk.world.workbooks import ARCHIVE, BOOKS, Workbooks
from spiderdesk.world.workbooks.contents import contents
from spiderdesk.world.workbooks.xlsx import saved

ALL = (*BOOKS, *ARCHIVE)


def results(data):
    book = Workbook(data)
    sheets = map(book.sheet, book.names)
    return {(sheet.name, *at): cell.stored for sheet in sheets for at, cell in sheet.cells.items() if cell.formula}


@pytest.fixture(scope="module")
def desktop():
    with Desktop([Workbooks], track="shell") as started:
        yield started


def test_the_handbook_lists_each_workbook_as_people_call_it():
    page = intranet.pages()["workbooks"].text.lower()
    for book in BOOKS:
        assert f"| `{book.file}.xlsx` | {book.called} | {book.owner.name.lower()} |" in page


@pytest.mark.slow
@pytest.mark.parametrize("book", ALL, ids=lambda book: book.file)
def test_a_workbook_is_saved_with_the_ledgers_figures(desktop, book):
    stored, figures = results(desktop.read(book.path)), contents(book).figures
    assert len(figures) > 15
    assert {place: f"{stored[place]:.2f}" for place in figures} == {
        place: f"{figure.truth:.2f}" for place, figure in figures.items()
    }


@pytest.mark.slow
@pytest.mark.parametrize("book", BOOKS, ids=lambda book: book.file)
def test_calc_gets_the_saved_values(desktop, book):
    ours = desktop.read(book.path)
    write_as_calc(desktop, "~/again.xlsx", ours)
    assert results(desktop.read("~/again.xlsx")) == pytest.approx(results(ours), abs=1e-5)


@pytest.mark.slow
def test_calc_gets_the_saved_values_of_a_faulty_workbook_too(desktop):
    held = contents(BOOKS[0])
    held.sheets["Freight"].filtered_out = (2, "zipline")
    held.sheets["Refunds"].cells[9, 5] = "12.50"
    held.names["Sales_Channel"] = "Sales!$B$5:$B$700"
    ours, sound = results(saved(held)), results(saved(contents(BOOKS[0])))
    assert all(ours[place] < sound[place] for place in (("Cover", 7, 2), ("Cover", 11, 2), ("Channels", 5, 3)))
    write_as_calc(desktop, "~/again.xlsx", saved(held))
    assert results(desktop.read("~/again.xlsx")) == pytest.approx(ours, abs=1e-5)
