"""Inside a worker: answer calls until the grader hangs up."""

import importlib
import struct

from cs231n.checks import wire

# A token that the reply must repeat, an index into OUTCOMES, and the length of what follows.
HEADER = struct.Struct("<8sBQ")
OUTCOMES = ("returned", "raised", "memory", "exited")
READY = b"+"


def answer(request: bytes) -> tuple[str, bytes]:
    try:
        target, *arguments = wire.decode(request)
        module, name = target.split(":")
        function = getattr(importlib.import_module(module), name)
        return "returned", wire.encode(function(*arguments))
    except MemoryError:
        return "memory", b""
    except SystemExit:
        return "exited", b""
    except BaseException:
        return "raised", b""


def serve(request_fd: int, reply_fd: int) -> None:
    with open(request_fd, "rb") as requests, open(reply_fd, "wb") as replies:
        replies.write(READY)
        replies.flush()
        while header := requests.read(HEADER.size):
            token, _, length = HEADER.unpack(header)
            outcome, body = answer(requests.read(length))
            replies.write(HEADER.pack(token, OUTCOMES.index(outcome), len(body)) + body)
            replies.flush()
