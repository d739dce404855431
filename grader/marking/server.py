"""Serve the marking page. Every address begins with a marker's own secret.

There are no cookies, so no other site or port can act for a marker.
"""

import json
import secrets
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import quote

import jinja2
import sqlalchemy as sql
from nbgrader import api
from tornado import web

from cs231n.checks.show import printable
from grader.course import gradebook, marks
from grader.course.cells import save_rubrics
from grader.course.folder import CONFIG, Course
from grader.course.questions import questions
from grader.course.rubric import Rubric
from grader.errors import GraderError
from grader.report import feedback, pages

from . import saving, work
from .queue import Queue
from .views import Views

LINKS = "markers.json"
HERE = Path(__file__).parent
TEMPLATES = pages.TEMPLATES.overlay(
    loader=jinja2.ChoiceLoader([jinja2.PackageLoader(__package__), pages.LOADER])
)
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; connect-src 'self'; "
    "style-src 'unsafe-inline'; img-src data:; form-action 'self'; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def secrets_of(course: Course, markers: list[str]) -> dict[str, str]:
    """Return each marker's secret. They are kept, so that an open page outlives a restart."""
    path = course.root / LINKS
    with course.locked():
        path.touch(0o600)
        try:
            known = dict(json.loads(path.read_bytes() or b"{}"))
        except (ValueError, TypeError):
            raise GraderError(
                f"{path} is damaged. Delete it, and everyone gets a new link."
            ) from None
        known = {name: secrets.token_hex(16) for name in markers} | known
        path.write_text(json.dumps(known, indent=1))
    return {name: known[name] for name in markers}


class Site(web.Application):
    def __init__(self, course: Course, book: api.Gradebook, queue: Queue) -> None:
        routes: list[Any] = [
            (r"/(\w+)/?", Overview),
            (r"/(\w+)/marking\.js", Script),
            (r"/(\w+)/cell/([^/]+)(?:/(\w+))?", Answer),
            (r"/(\w+)/item/([^/]+)", Item),
            (r"/(\w+)/work/([^/]+)/(\w+)", Work),
            (r"/(\w+)/student/(\w+)", Student),
            (r"/(\w+)/file/(\w+)/(\d+)", File),
        ]
        super().__init__(routes, log_function=lambda request: None)  # an address holds a secret
        self.course, self.book, self.queue = course, book, queue
        self.secrets = secrets_of(course, queue.markers)
        # For the browser that we start, whose command line others on this machine can read.
        self.single_use = secrets.token_hex(16)
        self.by_alias: dict[str, str] = {}
        self._source_times: list[int] = []

    def views(self) -> Views:
        """Read the course's notebooks again whenever they, or its policy, have changed."""
        watched = [self.course.root / CONFIG, *self.course.source.glob("*.ipynb")]
        if (times := [path.stat().st_mtime_ns for path in watched]) != self._source_times:
            course = Course.open(self.course.root)
            rubric = Rubric.of(course)
            save_rubrics(self.book, rubric)
            self._views = Views(course, self.book, self.queue, rubric, questions(rubric))
            self._source_times = times
        return self._views


class Page(web.RequestHandler):
    application: Site

    def set_default_headers(self) -> None:
        for name, value in HEADERS.items():
            self.set_header(name, value)

    def prepare(self) -> None:
        site, given = self.application, self.path_args.pop(0).encode()
        self.book, self.queue = site.book, site.queue
        for marker, secret in site.secrets.items():
            if secrets.compare_digest(given, secret.encode()):
                self.marker, self.home = marker, f"/{secret}"
                return
        if not secrets.compare_digest(given, site.single_use.encode()):
            raise web.HTTPError(403, reason="This link is not in use. Ask for yours")
        site.single_use = secrets.token_hex(16)
        self.redirect(f"/{site.secrets[self.queue.markers[0]]}")

    def on_finish(self) -> None:
        self.application.book.db.rollback()  # no lock is held between requests

    def show(self, template: str, **values: Any) -> None:
        self.book.db.commit()
        values |= {"home": self.home, "marker": self.marker, "alias": self.queue.alias}
        values["heading"] = partial(feedback.heading, self.application.views().rubric)
        self.write(printable(TEMPLATES.get_template(f"{template}.html").render(values)))

    def student(self, alias: str) -> str:
        known = self.application.by_alias
        if alias not in known:
            known |= {self.queue.alias(one): one for one in gradebook.people(self.book)}
        if alias not in known:
            raise saving.Moved("This student is no longer in the course.")
        return known[alias]

    def log_exception(self, kind: Any, error: Any, trace: Any) -> None:
        if not isinstance(error, GraderError | web.HTTPError):
            super().log_exception(kind, error, trace)

    def write_error(self, status_code: int, **details: Any) -> None:
        """Answer in plain words, which the page shows."""
        error, words = details.get("exc_info", [None] * 3)[1], f"{self._reason}."
        if isinstance(error, GraderError):
            self.set_status(409 if isinstance(error, saving.Moved) else 400)
            words = str(error)
        elif isinstance(error, sql.exc.DatabaseError | OSError):
            self.set_status(503)
            words = f"The course could not be used: {getattr(error, 'orig', error)}."
        self.set_header("Content-Type", "text/plain; charset=utf-8")
        self.finish(printable(words))


class Overview(Page):
    def get(self) -> None:
        self.queue.reserve(self.marker, None)
        self.show("overview", **self.application.views().overview(self.get_argument("q", "")))


class Script(Page):
    def get(self) -> None:
        self.set_header("Content-Type", "text/javascript; charset=utf-8")
        self.write((HERE / "marking.js").read_bytes())


class Answer(Page):
    def get(self, cell: str, alias: str | None) -> None:
        """Show one student's answer or, with no alias, the marker's next.

        The mode "review" goes through every answer, and "one" leaves identical ones out.
        """
        views, mode = self.application.views(), self.get_argument("mode", "")
        if cell not in views.rubric.graded:
            raise web.HTTPError(404)
        pieces = marks.take_from_nbgrader(self.book, cell=cell)
        groups = self.queue.groups(self.book, pieces, written=cell in views.questions)
        if alias:
            student = self.student(alias)
            alone = [one for one in pieces if one.student == student and self.queue.has_work(one)]
            together = (group for group in groups if mode != "one" and alone and alone[0] in group)
            group = next(together, alone) or None
        else:
            after = self.get_argument("after", "")
            group = self.queue.next(self.marker, groups, after, review=mode == "review")
        self.queue.reserve(self.marker, group)
        if group:
            self.show("answer", mode=mode, **views.answer(self.marker, pieces, group))
        else:
            self.book.db.commit()
            self.redirect(f"{self.home}/student/{alias}" if alias else self.home)

    def post(self, cell: str, alias: str | None) -> None:
        form = json.loads(self.request.body)
        shown = {self.student(alias): seen for alias, seen in form["shown"].items()}
        now = saving.save_mark(self.book, self.marker, cell, shown, form)
        self.set_header("Content-Type", "application/json")
        self.write(json.dumps({self.queue.alias(one): now[one] for one in now}, sort_keys=True))


class Item(Page):
    def post(self, cell: str) -> None:
        saving.save_item(self.book, cell, json.loads(self.request.body))


class Work(Page):
    def get(self, cell: str, alias: str) -> None:
        self.show("their_work", **self.application.views().work(self.student(alias), cell))


class Student(Page):
    def get(self, alias: str) -> None:
        self.queue.reserve(self.marker, None)
        self.show("student", **self.application.views().student(self.student(alias)))


class File(Page):
    def get(self, alias: str, number: str) -> None:
        """Send a submitted file as a download, which a browser never runs."""
        student = self.student(alias)
        sent = work.as_graded(
            self.application.course, gradebook.records(self.book, student)[student]
        )
        if int(number) >= len(sent.files):
            raise web.HTTPError(404)
        path = sorted(sent.files)[int(number)]
        name = quote(printable(PurePosixPath(path).name))
        self.set_header("Content-Type", "application/octet-stream")
        self.set_header("Content-Disposition", f"attachment; filename*=UTF-8''{name}")
        self.write(sent.files[path])
