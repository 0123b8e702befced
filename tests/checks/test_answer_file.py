import inspect
import os
import struct
import zipfile

import pytest

from spiderdesk.checks import answer_file
from spiderdesk.checks.answer_file import Unreadable, checked_path, judged, open_zip, read_text
from spiderdesk.checks.comparison import Comparison


def sparse(path):
    path.touch()
    os.truncate(path, answer_file.MAX_FILE_BYTES + 1)


@pytest.mark.parametrize("opener", [checked_path, open_zip, read_text])
@pytest.mark.parametrize(
    ("make", "found"),
    [
        (lambda path: None, "missing"),
        (lambda path: path.symlink_to(__file__), "a link"),
        (lambda path: path.mkdir(), "a folder"),
        (os.mkfifo, "a pipe"),
        (sparse, "limit of 256 MiB"),
    ],
)
def test_only_a_regular_file_of_bounded_size_is_opened(tmp_path, opener, make, found):
    make(tmp_path / "answer")
    with pytest.raises(Unreadable, match=found):
        opener(tmp_path / "answer")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
def test_text_is_read_in_every_usual_encoding(tmp_path, encoding):
    text = "name,price\r\nZoë,€5\r\n"
    (tmp_path / "a.csv").write_bytes(text.encode(encoding))
    assert read_text(str(tmp_path / "a.csv")) == text


WESTERN = ["é", "café", "€5", "5 €", "£12.50", "Müller", "O’Brien", "ÉCOLE", "20°C", "½", "¿Qué?", "«été»", "+AGE-"]
LAYOUTS = ["id,name\n1,{}", "id;name\r\n1;{}\r\n", '[{{"name": "{}"}}]', "MZ,ID3\n1,{}\n", "# coding: cp1252\n{}\n"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
def test_a_short_file_with_one_unusual_character(tmp_path, encoding):
    for word in WESTERN + ([] if encoding == "cp1252" else ["Łódź", "札幌", "😀"]):
        for layout in LAYOUTS:
            (tmp_path / "a.txt").write_bytes(layout.format(word).encode(encoding))
            assert read_text(tmp_path / "a.txt") == layout.format(word)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize(
    "text", ["", "\x1b[31mfailed\x1b[0m\n", "\x1b[31mZoë\x1b[0m\n", "1,Ann\n" * 200_000 + "2,Zoë\n"], ids=range(4)
)
def test_empty_text_colours_and_an_accent_far_down(tmp_path, encoding, text):
    (tmp_path / "a.txt").write_bytes(text.encode(encoding))
    assert read_text(tmp_path / "a.txt") == text


@pytest.mark.parametrize("data", [bytes(range(256)), b"\0" * 64, b"\xff\xfea"])
def test_binary_data_is_not_text(tmp_path, data):
    (tmp_path / "a.csv").write_bytes(data)
    with pytest.raises(Unreadable, match="binary"):
        read_text(tmp_path / "a.csv")


def zipped(path, data, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", method) as archive:
        archive.writestr("part", data)
    return path


def restate_size(path, size):
    data = bytearray(path.read_bytes())
    struct.pack_into("<I", data, data.rindex(b"PK\x01\x02") + 24, size)
    path.write_bytes(data)
    return path


def test_a_sound_zip_opens(tmp_path):
    with open_zip(zipped(tmp_path / "a.zip", b"content")) as archive:
        assert archive.read("part") == b"content"


def test_a_zip_that_inflates_past_the_limit_is_refused(tmp_path):
    with pytest.raises(Unreadable, match="inflate within the limit"):
        open_zip(restate_size(zipped(tmp_path / "a.zip", b"0"), 2**31))


def test_a_zip_that_understates_its_size_is_refused(tmp_path):
    with pytest.raises(Unreadable, match="corrupt"):
        open_zip(restate_size(zipped(tmp_path / "a.zip", b"0" * 100_000), 10))


def test_a_compression_method_with_no_bound_is_refused(tmp_path):
    with pytest.raises(Unreadable, match="compression method"):
        open_zip(zipped(tmp_path / "a.zip", b"0", zipfile.ZIP_BZIP2))


def test_a_truncated_zip_is_refused(tmp_path):
    path = zipped(tmp_path / "a.zip", b"content")
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(Unreadable, match="corrupt"):
        open_zip(path)


def test_judged_fails_an_unreadable_answer_and_lets_our_own_faults_through():
    @judged
    def compare(fault, *, option=1):
        raise fault

    assert compare(Unreadable("why")) == Comparison(False, "why")
    assert list(inspect.signature(compare).parameters) == ["fault", "option"]
    with pytest.raises(ValueError, match="ours"):
        compare(ValueError("ours"))


@pytest.mark.parametrize("text", ["é€", "a,b\n" * 100_000 + "José"], ids=["short", "long"])
def test_an_accent_at_the_very_end_is_no_cut_character(tmp_path, text):
    (tmp_path / "answer.csv").write_bytes(text.encode("cp1252"))
    assert read_text(tmp_path / "answer.csv") == text
