"""A loopback mirror. The path of a request says how it misbehaves."""

import contextlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from cs231n.batch_files import PYTHON
from tests.data import batches

ARCHIVE = batches.archive(batches.files(PYTHON))
PIECE = 100 * 16_384  # how much a mirror that breaks off sends first: over a third


class Reply(BaseHTTPRequestHandler):
    def do_GET(self):
        how = self.path[1:]
        start = int(self.headers.get("Range", "bytes=0-")[6:-1])
        self.server.asked.append((how, start))
        if how == "no-range":
            start = 0
        body = {
            "page": b"<html>Down for maintenance</html>",
            "empty": b"",
            "altered": ARCHIVE[start:-1] + b"?",
        }.get(how, ARCHIVE[start:])

        status = 416 if start >= len(ARCHIVE) else 206 if start else 200
        self.send_response({"page": 200, "missing": 404, "redirect": 302}.get(how, status))
        self.send_header("Content-Length", str(len(body)))
        if how == "redirect":
            self.send_header("Location", "/good")
        if how == "labelled-gzip":
            self.send_header("Content-Encoding", "gzip")
        self.end_headers()

        breaks_off = how in ("cut", "stall")
        with contextlib.suppress(ConnectionError):
            if pause := {"slow": 0.01, "slower": 0.05}.get(how):
                for at in range(0, len(body), 65_536):
                    self.wfile.write(body[at : at + 65_536])
                    self.server.finished.wait(pause)
            elif not (breaks_off and start):
                self.wfile.write(body[:PIECE] if breaks_off or how == "flaky" else body)
        if how == "stall":
            self.server.finished.wait(5)

    def log_message(self, *arguments):
        pass


class Mirror(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Reply)
        self.asked = []
        self.finished = threading.Event()

    def urls(self, *ways):
        return [f"http://127.0.0.1:{self.server_port}/{how}" for how in ways]
