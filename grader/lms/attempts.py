"""Choose which of a student's attempts counts."""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

from cs231n.checks.copies import plain_name
from cs231n.handin.sorting import may_be_writing
from grader.lms.register import Attempt
from grader.lms.upload import Upload
from grader.tasks.catalogue import Catalogue
from grader.unpack import DOCUMENTS, RECORDS, Refused, Work, read_entries
from grader.unpack.names import CODE, PROBLEM


def latest(course: Path, uploads: list[Upload]) -> tuple[Upload, Work, str]:
    """The last attempt that holds code, its files, and anything the instructor must hear."""
    uploads = sorted(uploads, key=lambda upload: upload.order, reverse=True)
    newest = uploads[0]
    try:
        if len(uploads) > 1 and any(u.lms == "Brightspace" and not u.time for u in uploads):
            raise Refused("There are several attempts, with dates that are not in English.")
        for number, upload in enumerate(uploads):
            work = _code(upload)
            if not work.code:
                continue
            for later in map(_code, uploads[:number]):  # such as the answers, sent after the code
                work = Work(later.files | work.files, work.notes + later.notes)
            work = noting_gaps(course, work, _names(uploads[number + 1 :]))
            remark = ""
            if number:
                remark = "the last attempt holds no code, so an earlier one was taken. Check it."
            elif upload.lms == "Brightspace" and not upload.time:
                remark = "the date is not in English, so lateness is unknown. Download in English."
            return upload, work, remark
        sent = _code(newest)
        has = [f"It has {', '.join(map(repr, list(sent.files)[:3]))}."] if sent.files else []
        reason = " ".join(["The upload holds no notebook or module.", *has, *sent.notes])
    except Refused as error:
        reason = str(error)
    return newest, Work({PROBLEM: reason.encode()}, []), ""


def _code(upload: Upload) -> Work:
    """An upload's files, out of the zip and folders that wrap it, and without any claim of time."""
    work = read_entries(upload.entries)
    paths = {tuple(name.split("/")): data for name, data in work.files.items()}
    paths = {path: data for path, data in paths.items() if path[0] not in RECORDS or path[1:]}
    while len(tops := {path[0] for path in paths if CODE.search(path[-1])}) == 1:
        inner = {path[1:] if path[0] in tops else path: data for path, data in paths.items()}
        if tops == {"cs231n"} or () in inner or len(inner) < len(paths):
            break
        paths = inner
    folders = {path[:end] for path in paths for end in range(1, len(path))}
    if clash := folders & {*paths, *((name,) for name in RECORDS)}:
        raise Refused(f"The upload has a folder with a file's name, {'/'.join(min(clash))!r}.")
    return Work({"/".join(path): data for path, data in paths.items()}, work.notes)


def _names(uploads: list[Upload]) -> Iterator[str]:
    for upload in uploads:
        with suppress(Refused):
            yield from _code(upload).files


def digest(work: Work) -> str:
    """A document that was too large to keep counts too: the answers may be in that."""
    whole = hashlib.sha256(ascii([note for note in work.notes if DOCUMENTS in note]).encode())
    for name, content in work.files.items():
        whole.update(f"{name}\0{len(content)}\0".encode())
        whole.update(content)
    return whole.hexdigest()


def is_older(new: Attempt, last: Attempt) -> bool:
    (scale, place), (last_scale, last_place) = new.order, last.order
    # File dates change in copying, so an attempt that was once replaced is also known by content.
    if (scale == "file date" or scale != last_scale) and new.digest in last.earlier:
        return True
    return scale == last_scale and place < last_place


def noting_gaps(course: Path, work: Work, earlier: Iterable[str]) -> Work:
    """Some students send again only what they changed. With this note, the rest is not given 0."""

    def kinds(paths: list[str]) -> set[str]:
        names = {plain_name(path) + ".ipynb" for path in paths if ".ipynb" in path.lower()}
        modules = {plain_name(p) for p in paths if CODE.search(p) and ".py" in p.lower()}
        files = {PurePosixPath(path).name for path in paths} - RECORDS - {"README.md"}
        names |= {name for name in files if "." in name and may_be_writing(name)}
        return names | {f"{one}.py" for one in modules if one in Catalogue.of(course).task_modules}

    had = kinds(list(earlier))
    gone = sorted(had and had - kinds(list(work.files)))
    note = f"The last attempt lacks {', '.join(map(repr, gone[:6]))}, which an earlier one had."
    return Work(work.files, [*work.notes, note]) if gone and note not in work.notes else work
