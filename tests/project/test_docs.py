"""The commands and figures that the manual shows."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import click
import pytest

from cs231n import batch_files
from grader import cli
from grader.handout import files
from grader.handout.files import Edition
from tests.lms import simulated

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def commands(page):
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    return [shlex.split(line, comments=True) for block in blocks for line in block.splitlines()]


@pytest.fixture(scope="module")
def full_size_images(stand_in, tmp_path_factory):
    """The stand-in, at full size and with no marker, so that a real course takes it."""
    folder = tmp_path_factory.mktemp("images")
    for batch in batch_files.find_batches(stand_in):
        (folder / batch.name).write_bytes((batch.read_bytes() * 7)[: batch_files.BATCH_SIZE * 3073])
    yield folder
    shutil.rmtree(folder)


def test_the_instructors_commands_run_in_order(grader, full_size_images, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CS231N_DATA", str(full_size_images))
    work = {"one": Edition.from_masters().solution(), "two": None}
    simulated.download("Canvas", work, tmp_path, "submissions.zip")
    simulated.gradebook("Canvas", work, tmp_path)
    shown = commands("docs/instructors.md") + commands("docs/scoring.md")
    shown.sort(key=lambda command: command[1:] != ["init", "course"])  # set-up is told second
    # tests/browser runs `mark`, which waits for a person.
    for _, *arguments in (command for command in shown if command[1] != "mark"):
        ran = grader(*arguments)
        assert ran.code == 0, (arguments, ran.out, ran.err)
    assert all(Path(made).exists() for made in ("filled.csv", "course/report.html", "feedback.zip"))


def test_the_students_commands_run(solved, full_size_images, tmp_path, monkeypatch):
    monkeypatch.setenv("CS231N_DATA", str(full_size_images))
    files.write(tmp_path, files.read(solved))
    for _, *arguments in commands("docs/students.md"):
        subprocess.run([sys.executable, *arguments], cwd=tmp_path, check=True, capture_output=True)
    assert (tmp_path / "submission.zip").exists()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_command_parses_and_every_link_leads_somewhere(page):
    for program, *arguments in filter(None, commands(page)):
        if program == "grader":
            name, command, rest = cli.grader.resolve_command(click.Context(cli.grader), arguments)
            command.make_context(name, rest)
        elif program == "make":
            assert f"\n{arguments[0]}:" in (ROOT / "Makefile").read_text()
    for target, anchor in re.findall(r"\]\((?!http)([^)#]+)#?([^)]*)\)", page.read_text()):
        assert (page.parent / target).exists(), target
        if anchor:
            assert f"# {anchor.replace('-', ' ')}\n" in (
                page.parent / target
            ).read_text().lower().replace(",", "")


def test_the_table_of_points_is_the_assignments():
    listed = re.findall(r"`(\w+)` (\d+)", (ROOT / "docs/scoring.md").read_text())
    slots = Edition.from_masters().assignment.slots
    assert {name: int(points) for name, points in listed} == {
        s.name: s.points for s in slots if s.points
    }
