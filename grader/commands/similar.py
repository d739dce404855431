"""`grader similar`: list the few pairs of submissions that are alike enough to deserve a look."""

import json
import sys
from itertools import product
from pathlib import Path

import click

from grader.course import gradebook
from grader.course.folder import Course
from grader.course.freshness import why_stale
from grader.course.rubric import Rubric
from grader.people import Student
from grader.report import side_by_side
from grader.similarity.pairs import Pair, compare

from .console import listing
from .options import against_option, course_argument


@click.command()
@course_argument
@against_option
@click.option("--json", "as_json", is_flag=True, help="print the pairs as JSON, and write no page")
def command(folder: Path, against: tuple[Path, ...], as_json: bool) -> int:
    course = Course.open(folder)
    with course.locked(), gradebook.opened(course) as book:
        rubric, records = Rubric.of(course), gradebook.records(book)
        students = [
            Student(row.id, row.first_name or "", row.last_name or "") for row in book.students
        ]
        current = {
            key: one for key, one in records.items() if not why_stale(course, rubric, key, one)
        }
        comparison = compare(course, rubric, current, against)
    listing("Not compared", comparison.unread, sys.stderr)
    if as_json:
        print(json.dumps([row for pair in comparison.pairs for row in _rows(pair)], indent=1))
        return 0

    labels, titles = side_by_side.labels(students), side_by_side.titles(rubric)
    lines = []
    for pair in comparison.pairs:
        first, second = (
            " + ".join(labels.get(owner, owner) for owner in work.owners)
            for work in (pair.first, pair.second)
        )
        parts = [f"{titles[match.part]} {match.share:.0%}" for match in pair.matches]
        more = f" and {len(parts) - 3} more" if parts[3:] else ""
        lines.append(f"{first} and {second}: {', '.join(parts[:3])}{more}")
    listing("Alike enough to deserve a look, which proves nothing by itself", lines)
    if not lines:
        print("No pair stands out.")
    if crowd := len(comparison.crowd):
        print(f"{crowd} students have nearly the same code as several others, and are not paired.")
    page = side_by_side.write(course, rubric, comparison, students)
    print(f"Wrote {page}. Keep it among the staff.")
    return 0


def _rows(pair: Pair) -> list[dict]:
    """Return a pair's entries in the JSON: one, or one for each member of a group."""
    parts = [
        {"name": match.part, "share": round(match.share, 2), "mistakes": match.mistakes}
        for match in pair.matches
    ]
    return [
        {"students": both, "outside": pair.second.outside, "score": pair.score, "parts": parts}
        for both in product(pair.first.owners, pair.second.owners)
    ]
