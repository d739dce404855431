"""Marking, the report and the feedback, as an instructor meets them."""

import subprocess

import pytest
from playwright.sync_api import expect

from tests.browser.classroom import STUDENTS, TAG, planted
from tests.browser.servers import jupyterlab, marking
from tests.course.work import exported

IN_NOTEBOOK = "answer", "settings", "prose", "raw", "cell", "output", "printed", "code"
# nbgrader's own templates load MathJax from here.
MATHJAX = "https://cdnjs.cloudflare.com/ajax/libs/mathjax/"
ACTIVE = """() => [...document.querySelectorAll("*")].filter(node =>
    [...node.attributes].some(a => a.value.includes("planted")
        && !["title", "data-order"].includes(a.name))
    || (node.tagName == "SCRIPT" && node.text.includes("planted"))).map(node => node.outerHTML)"""
# The text that MathJax would read, had it been loaded.
TYPESET = """() => { const copy = document.body.cloneNode(true);
    copy.querySelectorAll("pre, code, textarea, .tex2jax_ignore").forEach(node => node.remove());
    return copy.textContent }"""
# `grader`, in a terminal that follows each address at the moment that it is shown.
EAGER = """
import re, socket, sys
from grader.cli import main

def write(text, show=sys.stdout.write):
    for port in re.findall(r"http://127.0.0.1:([0-9]+)", text):
        socket.create_connection(("127.0.0.1", int(port))).close()
    return show(text)

sys.stdout.write = write
sys.exit(main(sys.argv[1:]))
"""


def assert_inert(page, *shown):
    """Nothing that was planted ran, was fetched or became an element, and these show as text."""
    page.wait_for_load_state()
    assert page.evaluate("window.planted") is None
    assert page.evaluate(ACTIVE) == []
    assert [url for url in page.asked if url.endswith("planted")] == []
    assert all(url.startswith(("file:", "http://127.0.0.1:", MATHJAX)) for url in page.asked)
    text = page.locator("body").text_content()
    assert [each for each in shown if each not in text] == []


def feedback(course, student):
    return (course / "feedback" / student / "assignment1/softmax.html").as_uri()


def test_the_report_counts_mistakes_and_leads_to_the_feedback(page, graded, grader):
    assert grader("report", graded).code == 0
    page.goto((graded / "report.html").as_uri())
    assert_inert(page, f"{TAG}.ipynb", "This is a simulated class.", "stand-in images")
    expect(page.locator("#missing")).to_contain_text("Absent Student")
    expect(page.locator("#unmarked h3")).to_contain_text(": 3")
    expect(page.locator("circle")).to_have_count(2)  # equal settings share a dot in each chart

    # It was made in both functions, by one student.
    halved = page.locator(".mistake", has_text="half")
    expect(halved.locator("> b")).to_have_text("133%")
    halved.get_by_role("link", name="Halved Student").click()
    expect(page.locator("h1")).to_have_text("Halved Student")
    page.get_by_role("link", name="softmax_loss_vectorized").click()
    expect(page.locator(":target")).to_contain_text("half")
    assert [one.id for one in STUDENTS if one.id in page.content().lower()] == ["halved"]


def test_markup_stays_text_in_our_feedback(page, graded):
    page.goto(feedback(graded, "markup"))
    assert_inert(page, "answer: </pre>", planted("code"), "error: </pre>", "src=planted onerror")


@pytest.mark.parametrize("name", ["report.html", "feedback/markup/assignment1/softmax.html"])
def test_a_page_fits_a_phone(page, graded, grader, name):
    grader("report", graded)
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto((graded / name).as_uri())
    page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_markup_stays_text_on_the_marking_page(page, graded, tmp_path):
    with marking(graded, tmp_path) as server:
        (link,) = server.links.values()
        page.goto(f"{link}?q=markup")
        assert_inert(page, "src=planted")
        page.keyboard.press("Enter")
        page.locator("#first_loss a[href$=one]").click()
        page.locator("#work summary").click()
        expect(page.locator("#work img")).not_to_have_count(0)
        expect(page.locator("#answer img")).to_have_count(1)
        assert_inert(page, "answer: </pre></div>", planted("code"), "prose: </pre>")
        with page.expect_download():
            page.get_by_role("link", name="softmax.ipynb", exact=True).click()
        page.go_back()
        page.locator("#search a[href$=one]").click()
        expect(page.locator("#question")).to_contain_text("error: </pre>")
        assert_inert(page, planted("code"))


def test_nbgraders_own_formgrader_still_marks(page, graded, stand_in, tmp_path):
    with jupyterlab(graded, stand_in, tmp_path) as address:
        page.goto(address("formgrader"))  # which signs in
        listed = page.request.get(address("formgrader/api/submitted_notebooks/assignment1/softmax"))
        (key,) = (row["id"] for row in listed.json() if row["student"] == "markup")
        page.goto(address(f"formgrader/submissions/{key}/"))
        assert_inert(page, *map(planted, IN_NOTEBOOK))
        expect(page.locator("input#first_loss")).to_have_class("score tabbable needs_manual_grade")
        with page.expect_response(lambda response: response.request.method == "PUT"):
            page.fill("input#first_loss", "3")
            page.locator("input#first_loss").blur()
    assert exported(graded)["markup"]["first_loss"] == "3"


def test_an_address_answers_as_soon_as_it_is_printed(graded, tmp_path):
    (tmp_path / "eager.py").write_text(EAGER)
    with marking(graded, tmp_path, module="eager") as server:
        pass
    assert server.returncode == 0, (tmp_path / "log").read_text()


def test_markup_stays_text_in_nbgraders_feedback(page, graded):
    command = ["nbgrader", "generate_feedback", "assignment1", "--student=markup", "--force"]
    subprocess.run(command, cwd=graded, check=True, capture_output=True)
    page.goto(feedback(graded, "markup"))
    assert_inert(page, "Student's answer", *map(planted, IN_NOTEBOOK))
    assert "\\href" not in page.evaluate(TYPESET)


def test_there_is_nothing_to_mark_or_report_before_grading(page, course, grader):
    ran = grader("mark", course, "--no-browser")
    assert ran.code == 2
    assert "grader grade" in ran.err
    assert grader("report", course).code == 0
    page.goto((course / "report.html").as_uri())
    expect(page.locator("body")).to_contain_text("0 of 0 students scored")
