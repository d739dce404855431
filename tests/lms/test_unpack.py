"""Reading one student's folder or archive. Each oversized input is harmless in itself."""

import gzip
import io
import os
import stat
import tarfile
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cs231n.handin import sorting
from grader.unpack import Refused, limits, read_work
from tests.lms.simulated import zipped


def tarred(files, mode="w:gz"):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=mode) as archive:
        for name, content in files.items():
            info = tarfile.TarInfo(name)
            info.size = len(content)
            archive.addfile(info, io.BytesIO(content))
    return buffer.getvalue()


@pytest.fixture(params=["folder", "zip", "tar", "tar.gz", "tar.bz2", "tar.xz"])
def read(request, tmp_path):
    def read(files):
        path = tmp_path / f"work.{request.param}"
        if request.param == "folder":
            for name, content in files.items():
                (path / name).parent.mkdir(parents=True, exist_ok=True)
                (path / name).write_bytes(content)
        else:
            mode = f"w:{request.param[4:]}"
            path.write_bytes(zipped(files) if request.param == "zip" else tarred(files, mode))
        return read_work(path)

    return read


def read_bytes(content, folder, name="work.zip"):
    (folder / name).write_bytes(content)
    return read_work(folder / name)


def test_code_is_kept_and_clutter_is_not(read):
    kept = [
        "A.PY",
        "a/b.ipynb",
        "c.py.txt",
        "d.ipynb.json",
        "timestamp.txt",
        "lib/mine.py",
        "学.py",
        "report.pdf",
        "config.json",
        "a/pyvenv.cfg",
    ]
    clutter = ["__MACOSX/a.py", "._a.py", ".git/a.py", ".ipynb_checkpoints/a.ipynb", "a/late.txt"]
    clutter += ["a/Lib/x.py", "a/bin/y.py", "b/site-packages/z.py"]
    clutter += ["datasets/cifar-10-python.tar.gz", "a/cs231n/checks/exercises/softmax.py"]
    work = read(dict.fromkeys(kept + clutter, b"x") | {"weights.npy": bytes(2**20 + 1)})
    assert work.files == dict.fromkeys(kept, b"x")
    assert work.notes == []


def test_too_much_besides_the_code_is_noted_and_fails_nobody(read, monkeypatch):
    monkeypatch.setattr(sorting, "MAX_OTHERS", 2)
    work = read(dict.fromkeys(["a.png", "b.png", "c.png", "d.csv", "e.py"], b"x"))
    assert [*work.files] == ["a.png", "b.png", "e.py"]
    assert work.notes == ["Skipped files that cannot be graded: 'c.png'."]


def test_an_archive_is_known_by_its_contents(tmp_path):
    ends_with_a_zip = tarred({"a.py": b"x", "b.zip": zipped({"c.py": b"x"})}, "w")
    assert [*read_bytes(ends_with_a_zip, tmp_path, "work.zip").files] == ["a.py", "b.zip/c.py"]
    assert [*read_bytes(zipped({"a.py": b"x"}), tmp_path, "work.tgz").files] == ["a.py"]


def test_archives_within_archives(read):
    work = read({"a/b.tar-1.gz": tarred({"./c.zip": zipped({"d\\e.py": b"x"})})})
    assert work.files == {"a/b.tar-1.gz/c.zip/d/e.py": b"x"}


def nested(depth):
    return {"a.zip": zipped(nested(depth - 1))} if depth else {"a.py": b""}


@pytest.mark.parametrize(
    ("limit", "files", "message"),
    [
        ({"MAX_FILE": 50_000}, {"a.py": bytes(50_001)}, "which is over"),
        ({"MAX_CODE": 100}, {"a.py": bytes(60), "b.py": bytes(60)}, "MB of notebooks"),
        ({"MAX_FILES": 2}, dict.fromkeys(["a.py", "b.py", "c.py"], b""), "more than 2 notebooks"),
        ({"MAX_ENTRIES": 2}, dict.fromkeys("abc", b""), "more than 2 files"),
        ({"MAX_UNPACKED": 50_000}, {"a.tgz": tarred({"zeros": bytes(60_000)})}, "unpack to more"),
        ({}, nested(5), "archives nested"),
        ({}, {"a/" * 33 + "a.py": b""}, "folders nested"),
        ({}, {"a.zip": b"not a zip"}, "cannot be read"),
        ({}, {"a.zip": zipped({"a.py": b"x"}, method=zipfile.ZIP_BZIP2)}, "ordinary zip"),
    ],
)
def test_refusals(limit, files, message, read, monkeypatch):
    for name, value in limit.items():
        monkeypatch.setattr(limits, name, value)
    with pytest.raises(Refused, match=message):
        read(files)


def test_a_tar_header_cannot_claim_memory(tmp_path):
    header = tarfile.TarInfo("x")
    header.type, header.size = tarfile.XHDTYPE, 2 * limits.MAX_FILE
    with pytest.raises(Refused, match="oversized header"):
        read_bytes(gzip.compress(header.tobuf()), tmp_path, "work.tgz")


def test_an_encrypted_zip(tmp_path):
    content = bytearray(zipped({"a.py": b"x"}))
    content[content.index(b"PK\1\2") + 8] |= 1
    with pytest.raises(Refused, match="password"):
        read_bytes(content, tmp_path)


def test_names_from_a_mac(tmp_path):
    content = zipped({"XXX.py": b""}).replace(b"XXX", "e\u0301".encode())
    assert [*read_bytes(content, tmp_path).files] == ["é.py"]


def test_links_and_special_files_are_never_opened(tmp_path):
    (tmp_path / "private.py").write_text("private")
    (folder := tmp_path / "work").mkdir()
    (folder / "link.py").symlink_to(tmp_path / "private.py")
    (folder / "up").symlink_to(tmp_path)
    os.mkfifo(folder / "pipe.py")
    with zipfile.ZipFile(folder / "a.zip", "w") as archive:
        info = zipfile.ZipInfo("link.py")
        info.external_attr = stat.S_IFLNK << 16
        archive.writestr(info, "../private.py")
    with tarfile.open(folder / "b.tar", "w") as archive:
        archive.add(folder / "link.py", "link.py")
    work = read_work(folder)
    assert work.files == {}
    assert "and 2 more" in work.notes[0]


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(st.sampled_from(["..", ".", "/", "\\", "a", "C:", "\n", "é" * 130]), max_size=6))
def test_every_name_is_safe(tmp_path_factory, parts):
    content = zipped({"".join(parts) + "x.py": b""})
    for name in read_bytes(content, tmp_path_factory.getbasetemp()).files:
        assert name.isprintable()
        assert "\\" not in name
        assert all(p not in ("", ".", "..") and len(p.encode()) < 256 for p in name.split("/"))


SOUND = {"a.py": b"print(1)" * 9, "b/c.ipynb": b"{}"}


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.integers(0, len(zipped(SOUND)) - 1), st.integers(1, 255))
def test_a_damaged_zip_is_refused_or_gives_true_contents(tmp_path_factory, place, flip):
    content = bytearray(zipped(SOUND))
    content[place] ^= flip
    with suppress(Refused):
        work = read_bytes(content, tmp_path_factory.getbasetemp())
        assert set(work.files.values()) <= set(SOUND.values())
