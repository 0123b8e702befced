import codecs
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import html
from markdown_it import MarkdownIt

from spiderdesk.retrieval.pages.chunks import TOKEN
from spiderdesk.retrieval.pages.decoding import Unreadable
from spiderdesk.retrieval.pages.reading import Document, read


def page(content, format="html", **more):
    return read(Document("manual/page.x", format, content.encode() if isinstance(content, str) else content, **more))


def text(content, format="html", **more):
    return "\n".join(chunk.text for chunk in page(content, format, **more).chunks)


RICH = """<title>Sorting &amp; more</title><h1>Sort <a class="headerlink" href="#s">¶</a></h1>
<p onclick="x()">Choose <b>Data </b><a href="/d">menu</a>, or call <code>sort(a<span>, b</span>)</code> if a &lt; b.</p>
<ol start="3"><li><p>Select</p><ul><li>rows</li></ul></li><li>Click</li></ol>
<pre>def f():
    return 1</pre>
<table><tr><th>Key</th><th>Use</th></tr><tr><td></td><td><p>a|b</p><p>or c</p></td></tr></table>"""


def test_one_chunk_comes_in_three_forms():
    found = page(RICH)
    [chunk] = found.chunks
    assert found.title == "Sorting & more"
    assert chunk.text == (
        "Sort\nChoose Data menu, or call sort(a, b) if a < b.\n3. Select\n  - rows\n4. Click\n"
        "def f():\n    return 1\nKey | Use\n | a|b or c"
    )
    assert chunk.markdown == (
        "# Sort\n\nChoose **Data** menu, or call `sort(a, b)` if a \\< b.\n\n3. Select\n    - rows\n4. Click\n\n"
        "```\ndef f():\n    return 1\n```\n\n| Key | Use |\n| --- | --- |\n|  | a\\|b or c |"
    )
    assert chunk.html == (
        "<h1>Sort</h1>\n<p>Choose <strong>Data</strong> menu, or call <code>sort(a, b)</code> if a &lt; b.</p>\n"
        '<ol start="3"><li>Select<ul><li>rows</li></ul></li><li>Click</li></ol>\n<pre>def f():\n    return 1</pre>\n'
        "<table><tr><td>Key</td><td>Use</td></tr><tr><td></td><td>a|b or c</td></tr></table>"
    )


@pytest.mark.parametrize(
    "navigation",
    [
        "<nav>Home</nav>",
        "<header>Site name</header>",
        "<footer>Copyright</footer>",
        "<aside>Index</aside>",
        '<div role="navigation">Next</div>',
        '<div class="wy-breadcrumbs"><a href="/">Docs</a> &gt; Sort</div>',
        '<div id="sidebar"><h3>Pages</h3><a href="/a">Another long page name</a></div>',
        '<ul><li><a href="/">Home</a></li><li><a href="/b">Blog</a></li></ul>',
        "<script>track()</script><style>p {}</style><!-- note -->",
        '<p hidden>Old</p><p style="display: none">Older</p>',
    ],
)
def test_navigation_is_left_out(navigation):
    assert text(f"<body>{navigation}<h1>Sort</h1><p>Rows.</p>") == "Sort\nRows."


@pytest.mark.parametrize(
    "content",
    [
        "<header><h1>Kept</h1></header>",
        '<section id="menu"><h2>Kept</h2></section>',
        '<div class="has-sidebar"><h1>Kept</h1></div>',
        '<p><span class="menu">Kept</span></p>',
        "<article><aside>Kept</aside></article>",
        '<div role="tabpanel" hidden>Kept</div>',
        "<form><p>Kept</p></form>",
        "<main></main><p>Kept</p>",
        "<p>Banner</p><main>Kept</main>",
        "<table><tr><td><h1>Kept</h1></td><td></td></tr></table>",
        '<?xml version="1.0" encoding="UTF-8"?><html><body><p>Kept</p></body></html>',
    ],
)
def test_content_that_resembles_navigation_is_kept(content):
    assert text(content) == "Kept"


@pytest.mark.parametrize(
    ("content", "format", "title"),
    [
        ("<h2>Heading</h2><p>a</p>", "html", "Heading"),
        ("<p>a</p>", "html", "page.x"),
        ('---\nid: 1\ntitle: "Front"\n---\n# Heading', "markdown", "Front"),
        ("intro\n\n## The `x` tool", "markdown", "The x tool"),
        ("\n\n=====\nGuide\n=====\n\nBody", "text", "Guide"),
        ("word " * 50, "text", "page.x"),
    ],
)
def test_titles(content, format, title):
    assert page(content, format).title == title


def test_a_placeholder_in_markdown_is_not_taken_for_a_tag():
    assert text("Run cp <file> <title> with <kbd>Enter</kbd>.\n\nNext", "markdown") == (
        "Run cp <file> <title> with Enter.\nNext"
    )


def test_chunks_are_bounded_overlap_and_lose_nothing():
    names = ["".join(chr(97 + int(digit)) for digit in f"{number:04}") for number in range(3000)]
    chunks = [chunk.text.split() for chunk in page(" ".join(names), "text").chunks]
    assert [len(chunk) for chunk in chunks] == [512] * 6 + [48]
    assert all(before[-20:] == after[:20] for before, after in pairwise(chunks))
    assert chunks[0] + [name for chunk in chunks[1:] for name in chunk[20:]] == names


def test_a_chunk_ends_before_a_heading_if_it_can():
    first, second = page(f"<p>{'one ' * 300}</p><h2>Next</h2><p>{'two ' * 100}</p><p>{'six ' * 300}</p>").chunks
    assert first.text.split() == ["one"] * 300
    assert second.markdown.startswith("one " * 19 + "one\n\n## Next\n\ntwo")


@pytest.mark.parametrize("endless", ["x" * 100_000, "表" * 5000, "a\n" + " " * 100_000 + "b"], ids=len)
def test_text_without_breaks_is_still_cut(endless):
    chunks = page(endless, "text").chunks
    assert len(chunks) > 9
    assert all(len(TOKEN.findall(chunk.text)) <= 512 for chunk in chunks)


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(
    st.lists(st.sampled_from([*"ab1 .)*_`<>&#-+=~[](:|\\\n表", "<b>", "&lt;", "```", "1. "]), min_size=1).map("".join)
)
def test_text_stays_text_in_every_form(content):
    [chunk] = page(f"{content}\n\nend", "text").chunks
    for markup in (chunk.html, MarkdownIt("commonmark").enable("table").render(chunk.markdown)):
        assert html.fromstring(f"<div>{markup}</div>").text_content().split() == chunk.text.split()


WESTERN = "Größe – “café” à 5 €"
JAPANESE = "表計算ソフトで列を並べ替えるには、まず範囲を選択してからメニューを開きます。" * 3
RUSSIAN = "Чтобы отсортировать строки таблицы, выделите диапазон ячеек и откройте меню данных. " * 3 + "Всё."


@pytest.mark.parametrize(
    ("expected", "data", "guessed"),
    [
        (WESTERN, WESTERN.encode("utf-8-sig"), False),
        (WESTERN, WESTERN.encode("utf-16"), False),
        (WESTERN, codecs.BOM_UTF32_BE + WESTERN.encode("utf-32-be"), False),
        (WESTERN, WESTERN.encode("utf-16-le"), False),
        (WESTERN, b'<meta charset="iso-8859-1">' + WESTERN.encode("cp1252"), False),
        (WESTERN, b'<meta charset="iso-8859-1">' + WESTERN.encode(), False),
        (WESTERN, b'<meta charset="rot13">' + WESTERN.encode("cp1252"), True),
        (WESTERN, WESTERN.encode("cp1252"), True),
        (JAPANESE, b'<meta charset="Shift_JIS">' + JAPANESE.encode("cp932"), False),
        (JAPANESE, JAPANESE.encode("cp932"), True),
        (RUSSIAN, RUSSIAN.encode("cp1251"), True),
        (RUSSIAN + "\ufffd", RUSSIAN.encode() + b"\xd0", True),
    ],
    ids=range(12),
)
def test_encodings(expected, data, guessed):
    found = page(data)
    assert (found.chunks[0].text, found.guessed_encoding is not None) == (expected, guessed)


@pytest.mark.parametrize(
    ("expected", "written", "served"),
    [
        ("Всё", "koi8-r", "koi8-r"),
        ("Всё", "cp866", "ibm866"),
        ("① 表", "cp932", "shift_jis"),
        ("表 €", "gb18030", "gb2312"),
        (WESTERN, "cp1252", "iso-8859-1"),
        (WESTERN, "utf-8", "iso-8859-1"),
        (WESTERN, "utf-8-sig", "koi8-r"),
        (WESTERN, "utf-16", "iso-8859-1"),
        (JAPANESE, "utf-16", "utf-16"),
    ],
    ids=range(9),
)
def test_the_servers_charset_counts_unless_the_bytes_are_unicode(expected, written, served):
    found = page(expected.encode(written), "text", encoding=served)
    assert (found.chunks[0].text, found.guessed_encoding) == (expected, None)


@pytest.mark.parametrize("served", ["utf-8", "rot13", '"><é'])
def test_a_wrong_or_unknown_charset_from_the_server_is_ignored(served):
    assert text(b'<meta charset="koi8-r">' + "Всё".encode("koi8-r"), encoding=served) == "Всё"


@pytest.mark.parametrize(
    "content", ["5 €", "£12.50", "Hi Mom -+Jjo--!", "a ~{<:Ky2;S{#,~} b", "a " * 150_000 + "é"], ids=len
)
def test_valid_utf8_is_read_as_utf8(content):
    found = page(content, "text")
    assert found.chunks[-1].text.endswith(content[-20:].strip())
    assert found.guessed_encoding is None


def test_a_coloured_log_is_text():
    assert text("\x1b[31mfailed\x1b[0m", "text") == "failed"


def test_terminal_controls_are_dropped_even_when_spelled_as_entities():
    found = page("<title>a&#27;]0;b&#x202e;</title><p>\x1b[31mred\x1b[0m &#27;[2J</p><pre>c\x9bd&#7;</pre>")
    assert (found.title, found.chunks[0].text) == ("a]0;b", "red [2J\ncd")


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"", "no text"),
        (b"<nav>Home</nav>", "no text"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\1", "binary"),
        (b"%PDF-1.7\nplain", "binary"),
        (b"<div>" * 5000 + b"deep", "nest more than"),
    ],
    ids=range(5),
)
def test_unreadable_pages_say_why(data, reason):
    with pytest.raises(Unreadable, match=reason):
        page(data)


def test_cells_that_span_many_columns_do_not_expand():
    assert text("<table><tr>" + "<td colspan=1000>a</td>" * 3) == "a | a | a"


def test_markdown_has_a_lower_limit():
    with pytest.raises(Unreadable, match="2,000,000 characters"):
        page("[" * 2_000_001, "markdown")
