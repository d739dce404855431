"""The marking page, from the keyboard, with two markers and with things going wrong."""

import shutil
import subprocess
from urllib.parse import urlsplit

import pytest
import requests
from playwright.sync_api import expect

from tests.browser.servers import marking
from tests.course.work import (
    SEARCH,
    configure,
    exported,
    gradebook,
    hand_in,
    mark,
    own_work,
    swap,
    with_answer,
    with_cells,
)
from tests.course.work import page as feedback

RUBRIC = """**Your answer to the question on the first loss**

=== BEGIN SOLUTION ===
The model's answer.

Marking:
- 3: Each class gets a tenth
- 2: The loss would rise
=== END SOLUTION ==="""
ANSWERS = {
    "twin1": "Each class gets $\\frac{1}{10}$, and 2*reg*W is small.",
    "twin2": "Each class gets $\\frac{1}{10}$,  and 2*reg*W is small.\n",
    "near": "Each class gets a tenth, and the penalty is small.",
    "far": "No idea.",
    "held": "",
}
BOTH = "--marker", "ann", "--marker", "bo"


@pytest.fixture(scope="module")
def right(solved):
    return own_work(solved)


@pytest.fixture
def course(shared, new_course, right, grader, tmp_path):
    def build(folder):
        source = new_course(folder) / "source/assignment1/softmax.ipynb"
        written = with_cells(
            {source.name: source.read_bytes()},
            lambda cells, at: cells[at("first_loss")].update(source=RUBRIC),
        )
        source.write_bytes(written[source.name])
        works = {key: with_answer(right, "first_loss", text) for key, text in ANSWERS.items()}
        lacking = "    import not_installed\n    return results"
        works["held"] = swap(works["held"], SEARCH, "    return results", lacking)
        hand_in(folder, **works)
        assert grader("grade", folder).code == 0

    return shutil.copytree(shared("to-mark", build), tmp_path / "course")


def press(page, *keys):
    """Press keys as a person does, who waits to see what each has done."""
    for key in keys:
        page.keyboard.press(key)
        page.wait_for_function("() => !busy")


def open_for(page, link, student, cell="first_loss"):
    page.goto(f"{link}?q={student}")
    page.get_by_role("link", name=student).click()
    page.locator(f"#{cell} a[href$=one]").click()
    page.wait_for_selector("#mark")


def scores(course, cell="first_loss"):
    return {student: row[cell] for student, row in exported(course).items()}


def test_one_marker_marks_the_class_from_the_keyboard(page, course, tmp_path):
    status, answer = page.locator("#status"), page.locator("#answer")
    with marking(course, tmp_path, "--marker", "ann") as server:
        page.goto(server.links["ann"])
        press(page, "Enter")
        expect(page.locator("#question")).to_contain_text("The model's answer.")
        seen = []
        while page.locator("#mark").count():
            seen.append(answer.inner_text())
            expect(page.locator(".names")).to_be_hidden()
            if "2*reg*W" in seen[-1]:
                expect(answer.locator("mfrac")).to_be_visible()
                expect(page.locator("article h3").first).to_contain_text("from 2 students")
                press(page, "1", "c")
                page.keyboard.type("Does $L$ rise? 12")
                expect(status).to_contain_text("Not saved")
            elif "tenth" in seen[-1]:
                press(page, "f")
            else:
                for wrong in ("4/5", "5.5", "-1", "1,000", "nan"):
                    page.fill("[name=score]", wrong)
                    press(page, "Enter")
                    expect(status).to_contain_text(f"Not saved. “{wrong}” is not a number")
                page.fill("[name=score]", "0,5")
            press(page, "Enter")
            expect(status).to_contain_text("Saved: ")
        assert len(seen) == 3
        assert "No idea" in seen[2]  # the two alike ones came together
        expect(page.locator("#first_loss")).to_contain_text("ann: 4, mean 2.88 / 5")
        assert scores(course) == {
            "twin1": "3",
            "twin2": "3",
            "near": "5",
            "far": "0.5",
            "held": "0",
        }

        # Back to the last answer, to reuse a comment, add an item and reprice another.
        page.go_back()
        expect(answer).to_contain_text("No idea")
        press(page, "c", "ArrowDown", "Enter", "Escape", "e")
        for row, text, points in ((2, "Is honest", "0,25"), (0, "Each gets a tenth", "2.5")):
            page.locator("#rubric").evaluate("fold => fold.open = true")
            page.locator("[name=text]").nth(row).fill(text)
            page.locator("[name=points]").nth(row).fill(points)
            press(page, "Enter")
        press(page, "3", "Enter")

        # Held work is in the same list.
        page.locator("#search a").first.click()
        expect(page.locator("#question")).to_contain_text("not_installed")
        expect(answer).to_contain_text("def grid_search")
        press(page, "7", "Escape", "c")
        page.keyboard.type("Right, but for the import.")
        press(page, "Enter")

        # A regrade request, from one of the two whose answers are the same.
        open_for(page, server.links["ann"], "twin2")
        press(page, "2", "y")
        page.keyboard.type("It is implied.")
        press(page, "Enter")
        expect(page.locator("#first_loss li")).to_have_count(2)
        expect(page.locator("#first_loss li").first).to_contain_text("Why: It is implied.")

    assert (server.returncode, "up to date" in server.said) == (0, True)
    text = feedback(course, "far")
    assert ("Is honest" in text, "<mi>L</mi>" in text) == (True, True)
    assert "Right, but for the import." in feedback(course, "held")
    assert "It is implied." not in feedback(course, "twin2")
    assert scores(course) == {
        "twin1": "2.5",
        "twin2": "4.5",
        "near": "4.5",
        "far": "0.25",
        "held": "0",
    }
    assert scores(course, "search")["held"] == "7"
    with gradebook(course) as book:
        assert book.find_grade("first_loss", "softmax", "assignment1", "twin1").score == 2.5
    assert all(url.startswith(("http://127.0.0.1:", "data:")) for url in page.asked)


def test_two_markers_a_regrade_and_a_dropped_server(page, course, right, grader, tmp_path):
    ann, bo = page, page.context.new_page()
    ann.on("dialog", lambda dialog: dialog.accept())
    status = ann.locator("#status")
    with marking(course, tmp_path, *BOTH) as server:
        links = server.links
        ann.goto(f"{links['ann']}/cell/first_loss")
        bo.goto(f"{links['bo']}/cell/first_loss")
        for _ in range(3):  # Enter alone skips, and never comes to what Ann has open
            assert bo.inner_text("#answer") != ann.inner_text("#answer")
            press(bo, "Enter")
        assert set(scores(course).values()) == {"", "0"}

        open_for(ann, links["ann"], "far")
        open_for(bo, links["bo"], "far")
        press(bo, "1", "Enter")
        press(ann, "2", "Enter")
        expect(status).to_contain_text("Not saved. bo has marked this meanwhile")
        assert scores(course)["far"] == "3"
        mark(course, "far", first_loss=1)
        press(ann, "u", "Enter")
        expect(status).to_contain_text("Not saved. nbgrader has marked this meanwhile")
        press(ann, "u", "Enter")
        assert scores(course)["far"] == "2"
        expect(ann.locator("#first_loss li")).to_contain_text(
            ["from ann", "from nbgrader", "from bo"]
        )

        open_for(ann, links["ann"], "near")
        press(ann, "f", "c")
        ann.keyboard.type("Typed with care.")
        hand_in(course, near=with_answer(right, "first_loss", "Another answer."))
        configure(course, 'c.Policy.points = {"first_loss": 10}')
        grader("grade", course)
        press(ann, "Enter")
        expect(status).to_contain_text("Not saved. The work has changed")
        expect(ann.locator("#answer")).to_have_text("Another answer.")
        expect(ann.locator("#draft")).to_contain_text("Typed with care.")
        assert scores(course)["near"] == ""
        press(ann, "u", "2")
        ann.reload()
        expect(ann.locator("[name=comment]")).to_have_value("Typed with care.")

        server.kill()
        server.wait()
        press(ann, "Enter")
        expect(status).to_contain_text("Not saved. The server does not answer")

    with marking(course, tmp_path, "--marker", "ann", port=urlsplit(links["ann"]).port):
        expect(status).to_have_text("Saved: 6 / 10.")
        assert requests.get(links["bo"], timeout=30).status_code == 403
    assert scores(course)["near"] == "6"
    assert "Typed with care." in feedback(course, "near")


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl")
def test_it_is_shared_only_over_tls_and_only_with_a_link(course, grader, tmp_path):
    refused = grader("mark", course, "--host", "127.0.0.2")
    assert (refused.code, "unencrypted" in refused.err) == (2, True)

    pem = tmp_path / "staff.pem"
    make = [
        "openssl",
        "req",
        "-x509",
        "-newkey",
        "rsa:2048",
        "-nodes",
        "-subj",
        "/CN=marking",
        "-addext",
    ]
    files = ["subjectAltName=IP:127.0.0.1", "-keyout", pem, "-out", pem]
    subprocess.run([*make, *files], check=True, capture_output=True)
    with marking(course, tmp_path, *BOTH, "--certificate", pem) as server:
        link = server.links["ann"]

        def ask(method, address):
            return requests.request(method, address, verify=pem, timeout=30)

        assert link.startswith("https://127.0.0.1:")
        assert "The model's answer" in ask("GET", f"{link}/cell/first_loss").text
        origin = link.rpartition("/")[0]
        for start in (origin, f"{origin}/{'0' * 32}", link[:-1]):
            for path in ("/", "/cell/first_loss", "/item/first_loss", "/marking.js", "/file/a/0"):
                for method in ("GET", "POST"):
                    assert ask(method, start + path).status_code in (403, 404)
    assert (course / "markers.json").stat().st_mode & 0o077 == 0
