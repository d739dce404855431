"""`grader mark`: mark written answers and held work, a question at a time."""

import asyncio
import errno
import getpass
import shlex
import signal
import socket
import ssl
import threading
import webbrowser
from pathlib import Path

import click
from tornado.httpserver import HTTPServer
from tornado.netutil import bind_sockets

from grader.course import gradebook
from grader.course.folder import Course
from grader.errors import GraderError
from grader.marking.queue import Queue
from grader.marking.server import Site

from .console import next_step, tally
from .options import PATH, course_argument
from .settled import settled

THIS_MACHINE = "127.0.0.1"
MAX_REQUEST = 1_000_000  # bytes


@click.command()
@course_argument
@click.option(
    "--marker",
    "markers",
    multiple=True,
    metavar="NAME",
    help="print a link for this person; repeat it for each",
)
@click.option("--port", default=8888, help="the first port to try (default: 8888)")
@click.option("--no-browser", is_flag=True, help="only print the links")
@click.option("--host", default=THIS_MACHINE, help="this machine's name, to share the page")
@click.option(
    "--certificate",
    type=PATH,
    metavar="FILE",
    help="a PEM file with the certificate for that name, and its key",
)
def command(
    folder: Path,
    markers: tuple[str, ...],
    port: int,
    no_browser: bool,
    host: str,
    certificate: Path | None,
) -> int:
    """Each mark records who gave it. With no --marker, that is your login name."""
    if not 0 <= port <= 65535:
        raise GraderError(f"There is no port {port}. Choose one from 1024 to 65535.")
    if host not in (THIS_MACHINE, "localhost") and not certificate:
        raise GraderError(
            "Without --certificate, links and students' work would cross the network unencrypted."
        )
    tls = _tls(certificate) if certificate else None
    course = Course.open(folder)
    records = [entry.record for entry in settled(course)[1] if entry.record]
    if not records:
        raise GraderError(
            f"Nothing is ready to mark. First run: grader grade {shlex.quote(str(folder))}"
        )

    with gradebook.opened(course) as book:
        queue = Queue(course, list(dict.fromkeys(markers or [getpass.getuser()])), records)
        site = Site(course, book, queue)
        site.views()
        asyncio.run(_serve(site, host, port, tls, not no_browser))

    standings = [entry.standing for entry in settled(Course.open(folder))[1]]
    print("\nThe feedback and the late penalties are up to date.")
    print(tally(standings), next_step(standings, folder), sep="\n")
    return 0


async def _serve(
    site: Site, host: str, port: int, tls: ssl.SSLContext | None, browse: bool
) -> None:
    stopped = asyncio.Event()
    for stop in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(stop, stopped.set)
    server = HTTPServer(site, ssl_options=tls, max_body_size=MAX_REQUEST)
    sockets = _listen(host, port)
    server.add_sockets(sockets)

    origin = f"{'https' if tls else 'http'}://{host}:{sockets[0].getsockname()[1]}"
    for name, secret in site.secrets.items():
        print(f"{name}: {origin}/{secret}")
    print("A link lets anyone mark in that name. Press Ctrl-C when you have finished.", flush=True)
    if browse:  # a browser in the terminal would not return, and needs the server to answer
        address = f"{origin}/{site.single_use}"
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
    await stopped.wait()
    server.stop()


def _listen(host: str, first: int) -> list[socket.socket]:
    for port in range(first, min(first + 50, 65536)):
        try:
            return bind_sockets(port, host)
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise GraderError(
                    f"Cannot listen on {host}, port {port}: {error}. Check --host and --port."
                ) from error
    raise GraderError(f"The ports from {first} on are in use. Choose another with --port.")


def _tls(certificate: Path) -> ssl.SSLContext:
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        context.load_cert_chain(certificate)
    except OSError as error:
        raise GraderError(
            f"{certificate} must hold a certificate and its private key, both as PEM: {error}"
        ) from error
    return context
