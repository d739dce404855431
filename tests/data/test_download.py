import hashlib
import os
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import cs231n
import grader
from cs231n import mirrors
from cs231n.batch_files import BINARY, PYTHON
from cs231n.data_utils import DataError, has_data, load_prepared, read_images
from cs231n.download import download, main
from tests.data import batches
from tests.data.mirror import ARCHIVE, PIECE, Mirror


@pytest.fixture
def mirror():
    with Mirror() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.finished.set()
        server.shutdown()


@pytest.fixture(autouse=True)
def publish(monkeypatch, small_batches):
    """Return a function that makes an archive the genuine one."""

    def publish(archive):
        monkeypatch.setattr(mirrors, "CHECKSUMS", {hashlib.sha256(archive).hexdigest()})
        return archive

    publish(ARCHIVE)
    return publish


def assert_installed(folder, *names):
    assert np.array_equal(read_images(folder).test, batches.PIXELS[-1])
    assert {path.name for path in folder.glob("[!.]*")} == set(names or [PYTHON])


@pytest.mark.parametrize("how", ["good", "redirect", "labelled-gzip"])
def test_downloads_once(how, mirror, tmp_path, capsys):
    download(tmp_path / "new", mirror.urls(how))
    assert_installed(tmp_path / "new")
    shown = capsys.readouterr()
    assert "100%" in shown.out and not shown.err

    mirror.asked.clear()
    download(tmp_path / "new", mirror.urls(how))
    assert not mirror.asked


@pytest.mark.parametrize(
    ("how", "cause", "kept"),
    [
        ("page", "error page", 0),
        ("empty", "other than the archive", 0),
        ("missing", "404", 0),
        ("altered", "checksum", 0),
        ("cut", "broke off", PIECE),
        ("stall", "stopped answering", PIECE),
    ],
)
def test_a_bad_mirror_gives_way_to_the_next(
    how, cause, kept, mirror, tmp_path, capsys, monkeypatch
):
    if how == "stall":
        monkeypatch.setattr(mirrors, "TIMEOUT", 1.0)
    download(tmp_path, mirror.urls(how, "good"))
    assert_installed(tmp_path)
    assert cause in capsys.readouterr().out
    assert mirror.asked[-1] == ("good", kept)


@pytest.mark.parametrize(
    ("offered", "asked"),
    [
        (["slower", "good"], ["slower", "good"]),
        (["slower", "slow", "missing"], ["slower", "slow", "missing", "slow"]),
        (["slow"], ["slow"]),
    ],
)
def test_a_slow_mirror_is_used_only_for_want_of_a_faster(
    offered, asked, mirror, tmp_path, monkeypatch
):
    monkeypatch.setattr(mirrors, "TRIAL", 0.3)
    monkeypatch.setattr(mirrors, "SLOW", 7_000_000)
    download(tmp_path, mirror.urls(*offered))
    assert_installed(tmp_path)
    assert [how for how, _ in mirror.asked][: len(asked)] == asked
    assert all(start for _, start in mirror.asked[1:])


def test_downloads_at_once_fetch_one_copy(mirror, tmp_path):
    with ThreadPoolExecutor(3) as threads:
        list(threads.map(download, [tmp_path] * 3, [mirror.urls("slow")] * 3))
    assert_installed(tmp_path)
    assert mirror.asked == [("slow", 0)]


def test_a_mirror_that_keeps_breaking_off_is_resumed(mirror, tmp_path):
    download(tmp_path, mirror.urls("flaky"))
    assert_installed(tmp_path)
    assert [start for _, start in mirror.asked] == [0, PIECE, 2 * PIECE]


@pytest.mark.parametrize("how", ["good", "no-range"])
def test_a_later_run_resumes_even_after_an_error_page(how, mirror, tmp_path):
    with pytest.raises(DataError):
        download(tmp_path, mirror.urls("cut", "page"))
    assert not has_data(tmp_path)
    download(tmp_path, mirror.urls(how))
    assert_installed(tmp_path)
    assert mirror.asked[-1] == (how, PIECE)


@pytest.mark.parametrize(
    ("leftover", "requests"),
    [(b"junk", 2), (ARCHIVE + b"junk", 2), (ARCHIVE, 0)],
    ids=["wrong", "too long", "complete"],
)
def test_whatever_an_earlier_run_left_is_dealt_with(leftover, requests, mirror, tmp_path):
    (tmp_path / "cifar-10.part").write_bytes(leftover)
    download(tmp_path, mirror.urls("good"))
    assert_installed(tmp_path)
    assert len(mirror.asked) == requests


def test_an_oversized_body_is_abandoned(mirror, tmp_path, monkeypatch):
    monkeypatch.setattr(mirrors, "MAX_BYTES", PIECE)
    with pytest.raises(DataError, match="checksum"):
        download(tmp_path, mirror.urls("good"))
    assert not list(tmp_path.glob("[!.]*"))


def test_when_all_fail_the_message_says_what_to_do(mirror, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("CS231N_DATA", str(tmp_path))
    page, plain = mirror.urls("page", "good")
    urls = [page, plain.replace("http:", "https:"), "no-scheme"]
    assert main([f"--mirror={url}" for url in urls]) == 1
    message = capsys.readouterr().err
    for part in [*urls, "secure connection", mirrors.OFFICIAL, f"put it in {tmp_path}"]:
        assert part in message
    assert not list(tmp_path.glob("[!.]*"))


@pytest.mark.parametrize(
    ("layout", "name"), [(BINARY, "cifar-10-binary.tar.gz"), (PYTHON, "cifar-10-python (1).tar.gz")]
)
def test_an_archive_placed_by_hand_is_unpacked_and_kept(layout, name, publish, tmp_path):
    (tmp_path / name).write_bytes(publish(batches.archive(batches.files(layout))))
    download(tmp_path)
    assert_installed(tmp_path, layout, name)


def test_a_damaged_archive_placed_by_hand_is_named_and_left_alone(tmp_path):
    archive = tmp_path / "cifar-10-python.tar.gz"
    archive.write_bytes(ARCHIVE[:-1])
    with pytest.raises(DataError, match=r"python\.tar\.gz does not have .* checksum"):
        download(tmp_path)
    assert list(tmp_path.glob("[!.]*")) == [archive]


def test_only_the_batches_leave_an_archive(publish, tmp_path):
    folder = tmp_path / "data"
    folder.mkdir()
    strays = {"../outside": b"x", str(tmp_path / "absolute"): b"x", "link/through": b"x"}
    links = [("link", ".."), (f"{PYTHON}/test_batch", "../../linked")]
    archive = publish(batches.archive(strays | batches.files(PYTHON), links))
    (folder / "cifar-10.tar.gz").write_bytes(archive)
    download(folder)
    assert_installed(folder, PYTHON, "cifar-10.tar.gz")
    assert list(tmp_path.iterdir()) == [folder]


@pytest.mark.parametrize("layout", [BINARY, PYTHON])
def test_real_data_takes_over_from_the_stand_in(layout, publish, stand_in_folder, tmp_path):
    shutil.copytree(stand_in_folder, tmp_path, dirs_exist_ok=True)
    (tmp_path / "cifar-10.tar.gz").write_bytes(publish(batches.archive(batches.files(layout))))
    download(tmp_path)
    assert not read_images(tmp_path).stand_in


def test_a_folder_that_cannot_be_made(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(DataError, match="Set CS231N_DATA"):
        download(tmp_path / "file" / "data")


def test_the_notebook_fetches_missing_data(mirror, tmp_path, monkeypatch):
    monkeypatch.setenv("CS231N_DATA", str(tmp_path))
    monkeypatch.setenv("CS231N_MIRROR", " ".join(mirror.urls("missing", "good")))
    assert np.array_equal(load_prepared().y_test, batches.LABELS[-1])


def test_the_script_uses_the_package_beside_it(mirror, tmp_path):
    handout = tmp_path / "handout"
    shutil.copytree(Path(cs231n.__file__).parent, handout / "cs231n")
    shutil.copytree(Path(grader.__file__).parent / "lessons/handout/datasets", handout / "datasets")
    done = subprocess.run(
        [sys.executable, handout / "datasets/get_cifar10.py", "--mirror", *mirror.urls("good")],
        cwd=tmp_path,
        env=os.environ | {"CS231N_DATA": ""},
        capture_output=True,
        text=True,
    )
    # The script knows only the published checksums, so it refuses this mirror's archive.
    assert done.returncode == 1
    assert "checksum" in done.stderr and "Traceback" not in done.stderr
    assert f"put it in {handout / 'datasets'}" in done.stderr
