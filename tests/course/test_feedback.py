"""What a student's page says, beyond the scores."""

from bs4 import BeautifulSoup

from grader.report.prose import prose
from tests.course.work import SEARCH, SOFTMAX, configure, exported, hand_in, mark, page, swap


def test_it_shows_the_line_a_missing_module_lateness_and_an_override(course, right, grader):
    work = swap(right, SOFTMAX, "+ 2 * reg * W", "+ reg * W  # <b>")
    del work[SEARCH]
    hand_in(course, one=work | {"timestamp.txt": b"2027-02-02 10:00:00 UTC"})
    configure(course, 'c.Policy.due_date = "2027-02-01 23:59+00:00"')
    grader("grade", course)
    source = next(line for line in work[SOFTMAX].decode().splitlines() if "<b>" in line)
    mark(course, "one", vectorized_loss=20)
    exported(course)

    soup = BeautifulSoup(page(course, "one"), "html.parser")
    assert soup.select_one("#gradient_check mark").text == source.strip()
    assert soup.find(id=soup.select_one("#gradient_check a")["href"][1:]).text == source
    assert f"{SEARCH} is missing" in soup.text
    assert "Handed in 1 day late: nothing has been taken off" in " ".join(soup.text.split())
    assert "A marker set this score" in soup.select_one("#vectorized_loss").text
    assert soup.select("#vectorized_loss > .line") == []


def test_an_answer_is_rendered_safely_and_in_bounded_time():
    assert prose("2*reg*W and W**2 + b**2, *really*") == (
        "<p>2*reg*W and W**2 + b**2, <em>really</em></p>\n"
    )
    formula = BeautifulSoup(prose(r"$\href{javascript:x}{a} \text{<b>&lt;i&gt;}$"), "html.parser")
    assert formula.math
    assert formula.select("b, i, [href]") == []
    doubling = r"\sideset{a}{b}{" * 8 + "x" + "}" * 8
    for tex in (doubling, r"\def\a{\a\a}x", r"\frac{", "5% of it", r"\phantom{x}"):
        assert prose(f"${tex}$") == f"<p><code>{tex}</code></p>\n"
    assert "<td" not in prose("|a" * 200 + "\n" + "|-" * 200 + "\n" + "a\n" * 200)
