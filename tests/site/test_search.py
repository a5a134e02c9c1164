"""Search leads to the section that teaches a term, under any of its names."""

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.slow

TEACHING_PAGES = {
    "VIF": "inference/diagnostics",
    "variance inflation factor": "inference/diagnostics",
    "multicollinearity": "inference/diagnostics",
    "heteroskedasticity": "inference/diagnostics",
    "Cook's distance": "inference/diagnostics",
    "confidence interval": "inference/tests",
    "p-value": "inference/tests",
    "Gauss-Markov": "simple/least-squares",
    "idempotent": "matrix/hat-matrix",
    "prediction interval": "inference/accuracy",
    "interaction": "multiple/curves",
}
EQUIVALENT_QUERIES = [
    ("heteroskedasticity", "heteroscedasticity"),
    ("standardized residual", "standardised residuals"),
    ("centering", "centring"),
    ("modeling", "modelling"),
    ("CI", "confidence intervals"),
    ("OLS", "ordinary least squares"),
    ("R^2", "R squared"),
]


@pytest.fixture(scope="module")
def search(browser, site_url):
    page = browser.new_page()
    page.goto(f"{site_url}search.html")

    def search(query):
        page.evaluate("query => showResults(query)", query)
        read = (
            "items => items.map(li => [li.firstChild.getAttribute('href'), li.lastChild.innerText])"
        )
        return page.locator(".search-results li").evaluate_all(read)

    yield search
    page.close()


@pytest.mark.parametrize("query", TEACHING_PAGES)
def test_the_first_result_is_the_teaching_section(search, query):
    page, _, anchor = search(query)[0][0].partition(".html#")
    assert page == f"book/{TEACHING_PAGES[query]}"
    assert anchor not in {"summary", "questions", "exercises", "problems"}


@pytest.mark.parametrize(("first", "second"), EQUIVALENT_QUERIES)
def test_spellings_and_abbreviations_find_the_same_sections(search, first, second):
    assert search(first) == search(second) != []


@pytest.mark.parametrize("query", ["slope", "hat matrix", "least squares", "sparrows", "notebook"])
def test_excerpts_have_no_tex_and_no_controls(search, query):
    excerpts = " ".join(excerpt for _, excerpt in search(query))
    assert excerpts
    for markup in ("\\", "_{", "Download this page", "Show the code", "#"):
        assert markup not in excerpts


@pytest.mark.parametrize("query", ["<img src=x> zzzz", "(((", "[zzzz-"])
def test_a_query_with_no_results_is_only_text(search, query):
    assert search(query) == []


def test_the_search_box_leads_to_the_section(open_page):
    page = open_page("book/index")
    page.get_by_role("button", name="Search").click()
    page.keyboard.type("idempotent")
    page.keyboard.press("Enter")
    page.wait_for_url("**/search.html?q=idempotent")
    page.locator("#search-results a").first.click()
    page.wait_for_url("**/hat-matrix.html#*")
    expect(page.locator("section:target")).to_contain_text("idempotent")
    assert page.errors == []
