"""Put CIFAR-10 in a folder: find or fetch its archive, and unpack it."""

import argparse
import os
import shutil
import sys
import tarfile
import tempfile
from collections.abc import Sequence
from pathlib import Path

from filelock import AcquireReturnProxy, FileLock, Timeout

from .batch_files import LAYOUTS, DataError, data_folder, find_batches, is_stand_in, read_batch
from .mirrors import MIRRORS, fetch_from_any, is_genuine


def download(folder: str | Path, mirrors: Sequence[str] = ()) -> None:
    """Make sure that `folder` holds CIFAR-10, or raise a DataError that says how to get it.

    An archive already in the folder is used first. Otherwise it comes from `mirrors`, or else
    from the addresses in CS231N_MIRROR, or else from the public ones.
    """
    folder = Path(folder)
    if not _is_there(folder):
        try:
            with _one_at_a_time(folder):
                if not _is_there(folder):  # another download may have just finished
                    _install(folder, mirrors or os.getenv("CS231N_MIRROR", "").split() or MIRRORS)
        except OSError as error:
            raise DataError(
                f"Cannot put CIFAR-10 in {folder}: {error.strerror}.\n"
                "Set CS231N_DATA to a folder that you can write to, with 400 MB free."
            ) from error
    for batch in find_batches(folder):
        read_batch(batch)
    print(f"CIFAR-10 is ready in {folder}")


def _is_there(folder: Path) -> bool:
    batches = find_batches(folder)
    return bool(batches) and not is_stand_in(batches[0])


def _one_at_a_time(folder: Path) -> AcquireReturnProxy:
    """Wait for any other download into the folder, such as a second notebook's."""
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / ".download.lock")
    try:
        return lock.acquire(blocking=False)
    except Timeout:
        print("Waiting for another download of CIFAR-10 into this folder.", flush=True)
        return lock.acquire()


def _install(folder: Path, mirrors: Sequence[str]) -> None:
    by_hand = sorted(folder.glob("cifar-10*.tar.gz"))
    if genuine := next(filter(is_genuine, by_hand), None):
        _unpack(genuine, folder)
    elif by_hand:
        raise DataError(
            f"{by_hand[0]} does not have CIFAR-10's published SHA-256 checksum.\n"
            "It may have been cut short. Delete it and try again."
        )
    else:
        part = folder / "cifar-10.part"
        fetch_from_any(mirrors, part)
        _unpack(part, folder)
        part.unlink()


def _unpack(archive: Path, folder: Path) -> None:
    """Take out the six batches and nothing else. Each appears whole or not at all."""
    print("The checksum is right. Unpacking.", flush=True)
    wanted = {f"{layout}/{name}" for layout, names in LAYOUTS.items() for name in names}
    with tarfile.open(archive) as tar, tempfile.TemporaryDirectory(dir=folder) as scratch:
        for member in tar:
            if member.name in wanted and member.isfile() and (source := tar.extractfile(member)):
                unfinished, batch = Path(scratch, "batch"), folder / member.name
                with unfinished.open("wb") as file:
                    shutil.copyfileobj(source, file)
                if is_stand_in(batch):
                    shutil.rmtree(batch.parent)
                batch.parent.mkdir(exist_ok=True)
                unfinished.replace(batch)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run `python datasets/get_cifar10.py`, and return its exit status."""
    parser = argparse.ArgumentParser(
        description="Download CIFAR-10 into datasets/, or into the folder that CS231N_DATA names."
    )
    parser.add_argument(
        "--mirror",
        action="append",
        default=[],
        metavar="URL",
        help="the address of either official archive, to use instead of the public mirrors; "
        "may be repeated (CS231N_MIRROR does the same for the notebooks)",
    )
    try:
        download(data_folder(), parser.parse_args(arguments).mirror)
    except DataError as error:
        print(error, file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("\nStopped. Run this again to carry on from here.", file=sys.stderr)
        return 130
    return 0
