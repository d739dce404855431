"""`grader mark`: mark the written answers in nbgrader's formgrader."""

import contextlib
import json
import secrets
import shlex
from pathlib import Path

import click
from jupyter_server.serverapp import ServerApp
from nbgrader.server_extensions.formgrader import load_jupyter_server_extension
from nbgrader.server_extensions.formgrader.base import BaseApiHandler
from tornado import web

from grader import ASSIGNMENT
from grader.course import gradebook
from grader.course.folder import Course
from grader.course.grading import grade_one
from grader.course.rubric import Rubric
from grader.errors import GraderError
from grader.report import model_answers

from .console import next_step, tally
from .options import course_argument
from .settled import settled

MARKING_LIST = f"formgrader/gradebook/{ASSIGNMENT}"
AUTOGRADE = f"/formgrader/api/submission/{ASSIGNMENT}/([^/]+)/autograde"


@click.command()
@course_argument
@click.option("--port", default=8888, help="the first port to try (default: 8888)")
@click.option("--no-browser", is_flag=True, help="only print the address")
def command(folder: Path, port: int, no_browser: bool) -> int:
    if not 0 <= port <= 65535:
        raise GraderError(f"There is no port {port}. Choose one from 1024 to 65535.")
    course = Course.open(folder)
    rubric, entries = settled(course)
    if not any(entry.record for entry in entries):
        raise GraderError(
            f"Nothing is ready to mark. First run: grader grade {shlex.quote(str(folder))}"
        )
    model_answers.write(course, rubric)

    with contextlib.chdir(course.root):  # where nbgrader looks for its configuration
        server = _server(course, port, not no_browser)
        # Jupyter opens its port in the loop's first callback, so the addresses wait for the second.
        server.io_loop.add_callback(_announce, server)
        server.start()

    standings = [entry.standing for entry in settled(course)[1]]
    print("\nThe feedback and the late penalties are up to date.")
    print(tally(standings), next_step(standings, folder), sep="\n")
    return 0


def _announce(server: ServerApp) -> None:
    home, token = server.connection_url, server.identity_provider.token
    print(f"Mark here:      {home}{MARKING_LIST}?token={token}")
    print(f"Model answers:  {home}files/{model_answers.PAGE}?token={token}")
    print("Marks are saved as you give them. Press Ctrl-C when you have finished.", flush=True)


def _server(course: Course, port: int, open_browser: bool) -> ServerApp:
    """Return a Jupyter server that is ready to start, with the formgrader as its only extension."""
    options = {
        "IdentityProvider.token": secrets.token_hex(24),
        # The formgrader's pages would otherwise sign the marker in to their own folder alone.
        "IdentityProvider.cookie_options": "path=/",
        "ServerApp.ip": "127.0.0.1",
        "ServerApp.port": port,
        "ServerApp.root_dir": course.root,
        "ServerApp.default_url": f"/{MARKING_LIST}",
        "ServerApp.open_browser": open_browser,
        "ServerApp.allow_root": True,
        "ServerApp.answer_yes": True,  # so that one Ctrl-C stops it
        "ServerApp.log_level": "ERROR",
    }
    server = ServerApp.instance()
    # Arguments outrank the user's own Jupyter configuration, which may turn the token off.
    server.initialize([f"--{key}={value}" for key, value in options.items()], find_extensions=False)
    server.web_app.add_handlers(".*$", [(AUTOGRADE, AutogradeButton)])  # the first route wins
    load_jupyter_server_extension(server)
    # nbgrader says this at every request unless the course uses its exchange, which few do.
    server.log.addFilter(lambda record: "Unwritable directory" not in record.getMessage())
    return server


class AutogradeButton(BaseApiHandler):
    """Grade as `grader grade` does.

    nbgrader's own button first deletes the graded folder and copies the submission there, following
    links. Then it gives up if the notebook has been renamed.
    """

    @web.authenticated
    def post(self, student: str) -> None:
        try:
            log, success = _grade_again(Course.open(Path(self.coursedir.root)), student), True
        except (GraderError, OSError) as error:
            log, success = str(error), False
        self.write(json.dumps({"success": success, "log": log}))


def _grade_again(course: Course, student: str) -> str:
    if student not in course.submitters():
        raise GraderError(f"There is no work by {student} in submitted/.")
    with course.locked(), gradebook.opened(course) as book:
        record = grade_one(course, Rubric.of(course), book, student)
    return "\n".join(["Graded.", *record.notes])
