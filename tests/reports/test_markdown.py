"""Whatever a student writes comes out as something that can only be read."""

from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tests.reports.samples import GIF, build_active_markup

from hatmatrix.reports import cell_html
from hatmatrix.reports.markdown import MAX_MARKDOWN_LENGTH, render_markdown

MARKUP = build_active_markup("http://elsewhere.invalid")
ACTIVE = {"script", "style", "iframe", "object", "embed", "link", "meta", "base", "form", "input"}
ACTIVE |= {"svg", "video", "audio", "button", "textarea"}


def parse_elements(html):
    elements = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: elements.append((tag, dict(attributes)))
    parser.feed(html)
    return elements


def assert_inert(html):
    for tag, attributes in parse_elements(html):
        assert tag not in ACTIVE
        assert not [name for name in attributes if name.startswith("on") or name in ("id", "class")]
        assert attributes.get("src", "data:image/").startswith("data:image/")
        assert attributes.get("href", "http").startswith(("http", "mailto:"))
        assert "position" not in attributes.get("style", "")
        assert "url" not in attributes.get("style", "")


PIECES = [*MARKUP, "$", "$$", "`", "```", "\n", "\n\n", '"', "<", ">", "<!--", "](", "[", "![", ")"]
PIECES += ["<math>", "<mtext>", "<table>", "\\text{", "}", '<a title="', "\ue000", "0", "\ue001"]


@pytest.mark.parametrize("text", MARKUP)
def test_active_markup_is_removed(text):
    assert_inert(render_markdown(text))


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_no_mixture_of_markup_is_active(text):
    assert_inert(render_markdown(text))


@pytest.mark.parametrize(
    ("text", "tag"),
    [
        (r"$a_1 * b_2 * c$", "msub"),
        (r"$ \frac{1}{n} $", "mfrac"),
        ("$$\na^2\n- b\n=\nc\n$$", "msup"),
        ("\\begin{align}\na &= b \\\\\nc &= d\n\\end{align}", "mtable"),
        (r"$\mathbf{X}^\top \boldsymbol\beta \dots \operatorname{Var}(\hat\beta)$", "mover"),
    ],
)
def test_tex_becomes_mathml(text, tag):
    tags = [name for name, _ in parse_elements(render_markdown(text))]
    assert tags.count("math") == 1
    assert tag in tags
    assert not {"em", "li", "h1"} & set(tags)


@pytest.mark.parametrize("text", ["It costs $5 or $6.", "`fit$coef` and `fit$resid`", r"\$a\$"])
def test_other_dollars_are_not_maths(text):
    assert "<math" not in render_markdown(text)
    assert render_markdown(text).count("$") == 2


@pytest.mark.parametrize("tex", [r"\nosuch{x}", r"\newcommand{\a}{" + r"\bar" * 400 + r"\a}\a"])
def test_tex_that_cannot_be_converted_is_shown_as_typed(tex):
    assert tex in render_markdown(f"${tex}$")


@pytest.mark.parametrize("piece", ["[", "> ", "*a ", "<div>", "\\begin{a}", "$x^{", "- ", "![["])
def test_the_longest_nesting_is_survived(piece):
    assert_inert(render_markdown(piece * (MAX_MARKDOWN_LENGTH // len(piece))))


def test_very_long_text_is_shown_whole_as_text():
    html = render_markdown("<b>" * MAX_MARKDOWN_LENGTH + "the end")
    assert parse_elements(html) == [("pre", {})]
    assert "the end" in html


def test_images_are_embedded_in_the_page(tmp_path):
    (tmp_path / "my plot.png").write_bytes(b"picture")
    pasted = "A" * 2 * MAX_MARKDOWN_LENGTH
    cell = {
        "cell_type": "markdown",
        "source": "![](attachment:a.gif) ![](my%20plot.png) ![](../other.png) "
        f"![](attachment:page.html) ![](data:image/png;base64,{pasted})",
        "attachments": {"a.gif": {"image/gif": GIF}, "page.html": {"text/html": "<script>"}},
    }
    html = cell_html.render_source(
        cell, cell_html.ImageResolver(lambda: {"my plot.png": tmp_path / "my plot.png"})
    )
    sources = [attributes.get("src") for tag, attributes in parse_elements(html) if tag == "img"]
    start = "data:image/png;base64,"
    assert sources == [
        f"data:image/gif;base64,{GIF}",
        start + "cGljdHVyZQ==",
        None,
        None,
        start + pasted,
    ]


def test_one_image_named_many_times_does_not_fill_the_memory():
    picture = {"image/png": "A" * 2**20}
    cell = {"cell_type": "markdown", "source": "![](a) " * 2000, "attachments": {"a": picture}}
    assert (
        len(cell_html.render_source(cell, cell_html.ImageResolver(dict)))
        < 1.1 * cell_html.MAX_IMAGE_BYTES
    )


@pytest.mark.parametrize("kind", ["text/html", "text/markdown", "text/plain", "image/svg+xml"])
def test_half_a_surrogate_pair_is_survived(kind):
    assert cell_html.render_output(
        {"output_type": "display_data", "data": {kind: "<b>\ud800</b>"}}
    ).encode()


def test_an_output_that_is_only_a_script_falls_back_on_its_text():
    data = {"text/html": "<script>draw()</script>", "text/plain": "<Chart>"}
    assert "&lt;Chart&gt;" in cell_html.render_output({"output_type": "display_data", "data": data})


def test_an_image_cannot_leave_its_attribute():
    data = {"image/png": 'x" onerror="alert(1)'}
    (_, (_, image)) = parse_elements(
        cell_html.render_output({"output_type": "display_data", "data": data})
    )
    assert set(image) == {"alt", "src"}


def test_a_traceback_loses_its_colour_codes():
    error = {"output_type": "error", "traceback": ["\x1b[0;31mNameError\x1b[0m: x"]}
    assert "NameError: x" in cell_html.render_output(error)
