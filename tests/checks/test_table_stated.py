import json
import unicodedata

import pytest

from spiderdesk.checks import compare_json, compare_rows, compare_tables, compare_text

FAILURES = [{"path": "/cart", "failures": 7}, {"path": "/pay", "failures": 3}]
PLAIN = "path,failures\n/cart,7\n/pay,3\n"
TRACEBACK = "Traceback (most recent call last):\n  File \"count.py\", line 3, in <module>\nKeyError: 'status'\n"


@pytest.fixture
def save(tmp_path):
    def save(text, name="answer.csv", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    "above",
    [
        "/cart,N/A\n",
        "/cart,N/A\n\n",
        "checkout,many\n",
        "checkout,many\n\n",
        "/cart\n",
        TRACEBACK,
        TRACEBACK + "\n",
        "ValueError: no such column\n",
        "zcat: logs/old.gz: unexpected end of file\n",
        "bash: csvcut: command not found\n",
        "WARNING: 3 lines were skipped\n\n",
    ],
)
def test_a_stray_record_or_a_programs_complaint_is_no_title(save, above):
    assert "only titles above the header" in compare_tables(save(above + PLAIN), FAILURES).reason


@pytest.mark.parametrize("above", ["Errors by path\n", "Failures, by path\n", "Made by:,Ann\n\n", "# 5xx only\n"])
def test_a_title_passes_unless_the_header_must_be_first(save, above):
    assert compare_tables(save(above + PLAIN), FAILURES)
    assert "in the first row" in compare_tables(save(above + PLAIN), FAILURES, header_first=True).reason


@pytest.mark.parametrize(
    ("text", "encoding", "cause"),
    [
        (PLAIN.replace(",", "\t"), "utf-8", "parted by '\\t'"),
        (PLAIN.replace(",", ";"), "utf-8", "parted by ';'"),
        ("Failures\n" + PLAIN, "utf-8", "first row"),
        ("sep=,\n" + PLAIN, "utf-8", "first row"),
        (",path,failures\n0,/cart,7\n1,/pay,3\n", "utf-8", "unexpected"),
        (PLAIN, "utf-16", "UTF-16"),
        (PLAIN.replace("\n", "\n\n"), "utf-8", "blank line"),
    ],
)
def test_a_stated_format_is_what_a_program_would_read(save, text, encoding, cause):
    assert compare_tables(save(text, encoding=encoding), FAILURES)
    assert cause in compare_tables(save(text, encoding=encoding), FAILURES, format="csv").reason


def test_a_line_break_in_a_field_a_row_of_nulls_and_a_blank_last_line_are_plain_csv(save):
    rows = [{"path": "a\n\nb", "failures": 7}, {"path": None, "failures": None}, FAILURES[1]]
    assert compare_tables(save('path,failures\n"a\n\nb",7\n,\n/pay,3\n\n'), rows, format="csv")


def test_headings_over_groups_of_columns_are_a_title(save):
    wanted = [{"name": "Ann", "city": "Oslo", "euros": 7}]
    assert compare_tables(save("Details,,Values\nname,city,euros\nAnn,Oslo,7\n"), wanted)


def test_a_stated_format_allows_what_its_readers_do(save):
    assert compare_tables(
        save('"path","failures"\r\n"/cart",7\r\n/pay,3', encoding="utf-8-sig"), FAILURES, format="csv"
    )
    assert compare_tables(save(PLAIN.replace(",", "\t"), "answer.txt"), FAILURES, format="tsv")


def test_json_and_json_lines_are_told_apart(save):
    whole, lines = save(json.dumps(FAILURES), "whole"), save("\n".join(map(json.dumps, FAILURES)), "lines")
    verdicts = [compare_tables(path, FAILURES, format=form) for path in (whole, lines) for form in ("json", "jsonl")]
    assert list(map(bool, verdicts)) == [True, False, False, True]
    assert not compare_tables(whole, FAILURES, format="parquet")


def test_to_the_cent_means_rounded():
    wanted = [{"euros": 251.1992}]
    assert compare_rows([{"euros": 251.2}], wanted, tolerance=0.0051, decimals=2)
    assert compare_rows([{"euros": 251.1 + 0.1}], wanted, tolerance=0.0051, decimals={"euros": 2})
    assert "rounded to 2" in compare_rows([{"euros": 251.19920354783238}], wanted, tolerance=0.0051, decimals=2).reason


@pytest.mark.parametrize(
    ("column", "cells", "stated", "passes"),
    [
        ("euros", ("$5", "$6"), None, False),
        ("amount_eur", ("5", "£6"), None, False),
        ("Total (€)", ("$5", "6"), None, False),
        ("priceUSD", ("€5", "€6"), None, False),
        ("euros", ("€5", "6 €"), "$", True),
        ("amount", ("$5", "$6"), None, True),
        ("amount", ("$5", "€6"), None, False),
        ("amount", ("$5", "$6"), "€", False),
        ("amount", ("$5", "$6"), "", False),
    ],
)
def test_a_currency_sign_must_be_the_columns(column, cells, stated, passes):
    found = [{column: cell} for cell in cells]
    assert compare_rows(found, [{column: 5}, {column: 6}], currency=stated).passed == passes


@pytest.mark.parametrize(("ours", "theirs"), [("NFC", "NFD"), ("NFD", "NFC")])
def test_accents_are_the_same_composed_or_not(save, ours, theirs):
    wanted, found = (unicodedata.normalize(form, "Zoë Müller, 한글 Việt") for form in (ours, theirs))
    assert compare_tables(save(f'name\n"{found}"\n'), [{"name": wanted}], strict=True)
    assert compare_text(save(found), wanted)
    assert compare_json(save(json.dumps([found]), "a.json"), [wanted])
    assert not compare_tables(save('name\n"Zoe Muller, 한글 Viet"\n'), [{"name": wanted}])


def test_a_failed_table_says_what_share_of_its_rows_is_right():
    wanted = [{"id": number, "total": number / 3} for number in range(9)]
    half_wrong = [*wanted[:5], *({**row, "total": 0.5} for row in wanted[5:])]
    shares = [compare_rows(found, wanted, ordered=True).share for found in ([], half_wrong, wanted[::-1], wanted * 2)]
    assert shares == [0, 0.5, 0.9, 9 / 19]


@pytest.mark.parametrize("option", [{"format": "xls"}, {"decimals": -1}, {"decimals": {"x": 2}}, {"currency": "EUR"}])
def test_a_faulty_option_is_the_authors_error(save, option):
    with pytest.raises(ValueError, match=next(iter(option))):
        compare_tables(save(PLAIN), FAILURES, **option)
