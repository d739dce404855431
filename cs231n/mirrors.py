"""Fetch CIFAR-10's archive from the first mirror that is quick, resuming where it broke off."""

import hashlib
import sys
import time
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

import requests
import urllib3
from tqdm import tqdm

from .batch_files import DataError

OFFICIAL = "https://www.cs.toronto.edu/~kriz/cifar-10-python.tar.gz"
# The same bytes at each address. The official one comes last because it is by far the slowest.
MIRRORS = (
    "https://zenodo.org/records/15602362/files/cifar-10-python.tar.gz?download=1",
    "https://dataset.bj.bcebos.com/cifar/cifar-10-python.tar.gz",
    OFFICIAL,
)
CHECKSUMS = {
    "6d958be074577803d12ecdefd02955f39262c83c16fe9348329d7fe0b5c001ce",  # the Python archive
    "c4a38c50a1bc5f3a1c5537f2155ab9d68f9f25eb1ed8d9ddda3db29a59bca1dd",  # the binary archive
}
MAX_BYTES = 200_000_000  # either archive is about 170 MB
CHUNK = 16_384
TIMEOUT = 20.0  # seconds to wait for a connection, or for one chunk
ATTEMPTS = 4  # for each mirror, as long as each attempt gets further than the last
SLOW = 300_000  # bytes a second, or ten minutes in all. A slower mirror is left for the next.
TRIAL = 10.0  # seconds over which that is measured
GZIP = b"\x1f\x8b"


class _MirrorError(Exception):
    """Why one attempt at one mirror came to nothing."""


class _SlowError(Exception):
    """A mirror works, but at only `speed` bytes a second."""

    def __init__(self, speed: float) -> None:
        self.speed = speed


def is_genuine(archive: Path) -> bool:
    with archive.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest() in CHECKSUMS


def fetch_from_any(mirrors: Sequence[str], part: Path) -> None:
    part.touch()
    if is_genuine(part):  # an earlier run was stopped while unpacking
        return
    failures = []
    speeds: dict[str, float] = {}

    def turns() -> Iterator[tuple[str, float]]:
        """Each mirror with the speed it must keep up. If none is quick, the least slow will do."""
        yield from ((url, SLOW if len(mirrors) > 1 else 0) for url in mirrors)
        yield from ((url, 0) for url in sorted(speeds, key=speeds.__getitem__, reverse=True))

    for url, least_speed in turns():
        print(f"Downloading CIFAR-10 (170 MB) from {url}", flush=True)
        try:
            _keep_fetching(url, part, least_speed)
            return
        except _SlowError as slow:
            speeds[url] = slow.speed
            print(f"  it sends only {slow.speed / 1000:.0f} kB a second", flush=True)
        except _MirrorError as error:
            failures.append(f"  {url}: {error}\n")
    if not part.stat().st_size:
        part.unlink()
    raise DataError(
        f"CIFAR-10 could not be downloaded.\n{''.join(failures)}"
        f"Try again later, or fetch {OFFICIAL} in a browser,\n"
        f"put it in {part.parent.resolve()} and run this again."
    )


def _keep_fetching(url: str, part: Path, least_speed: float) -> None:
    for attempt in range(1, ATTEMPTS + 1):
        before = part.stat().st_size
        try:
            _fetch(url, part, least_speed)
            return
        except _MirrorError as error:
            print(f"  {error}", flush=True)
            # Carry on after progress. Start afresh if the earlier bytes had to be thrown away.
            after = part.stat().st_size
            if attempt == ATTEMPTS or not (after > before or after == 0 < before):
                raise


def _fetch(url: str, part: Path, least_speed: float) -> None:
    """Complete `part` from `url`. Whatever happens, only bytes that may be right are kept."""
    have = part.stat().st_size
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={have}-"} if have else {})
    try:
        with requests.get(url, headers=headers, stream=True, timeout=TIMEOUT) as response:
            if response.status_code in (200, 206):
                _save(response, part, have if response.status_code == 206 else 0, least_speed)
            elif response.status_code != 416:  # 416: there is nothing beyond what we have
                raise _MirrorError(f"it answered {response.status_code} {response.reason}")
    except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
        raise _MirrorError(_cause(error)) from error
    if not is_genuine(part):
        part.write_bytes(b"")
        raise _MirrorError("the file does not have the published SHA-256 checksum")


def _save(response: requests.Response, part: Path, start: int, least_speed: float) -> None:
    # Undecoded, because some servers label a .tar.gz as compressed for the journey.
    chunks = response.raw.stream(CHUNK, decode_content=False)
    first = next(chunks, b"")
    if start == 0 and not first.startswith(GZIP):
        raise _MirrorError("it sent something other than the archive, such as an error page")

    length = response.raw.length_remaining
    total = None if length is None else start + len(first) + length
    with (
        part.open("ab" if start else "wb") as file,
        tqdm(total=total, initial=start, unit="B", unit_scale=True, file=sys.stdout) as bar,
    ):
        last_chunk = trial_began = time.monotonic()
        size_before = start
        for chunk in chain([first], chunks):
            file.write(chunk)
            bar.update(len(chunk))
            if file.tell() > MAX_BYTES:
                return  # the checksum will refuse it
            if time.monotonic() - last_chunk > TIMEOUT:
                raise _MirrorError("it slowed to a trickle")
            last_chunk = time.monotonic()
            if (seconds := last_chunk - trial_began) > TRIAL:
                if (speed := (file.tell() - size_before) / seconds) < least_speed:
                    raise _SlowError(speed)
                trial_began, size_before = last_chunk, file.tell()


def _cause(error: Exception) -> str:
    causes = (
        (requests.exceptions.SSLError, "no secure connection could be verified"),
        ((requests.Timeout, urllib3.exceptions.TimeoutError), "it stopped answering"),
        (requests.ConnectionError, "it could not be reached"),
        (urllib3.exceptions.ProtocolError, "the connection broke off"),
    )
    return next((cause for kinds, cause in causes if isinstance(error, kinds)), str(error))
