"""Open a bulk download, and sort its files into uploads."""

import re
import unicodedata
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from grader.errors import GraderError
from grader.lms import layouts
from grader.lms.upload import Upload
from grader.unpack.entries import DAMAGE, Entry, folder_entries, zip_entries
from grader.unpack.names import CLUTTER, CODE, decode_name

# Lists and indexes that lie beside the submissions.
PAPERWORK = re.compile(
    r"[^/]*(?<!\.ipynb)\.(csv|tsv|xlsx?|json|ya?ml|md|ini|db)$|(index|readme)\.\w+$", re.I
)
ONE_STUDENTS = {"cs231n", "assignment1", "softmax.ipynb", "softmax.py", "submission.zip"}


@contextmanager
def open_download(path: Path, canvas_ids: set[str], encoding: str | None) -> Iterator[list[Upload]]:
    """List the uploads in a zip or folder. Their files can be read until the context ends."""
    with ExitStack() as stack:
        try:
            if path.is_dir():
                # A student's folder counts even if all that it holds is skipped.
                marks = [
                    Entry(f"{top.name}/.folder", 0, None) for top in path.iterdir() if top.is_dir()
                ]
                entries = [*marks, *folder_entries(path)]
            else:
                entries = list(zip_entries(stack.enter_context(zipfile.ZipFile(path)), encoding))
        except OSError as error:
            raise GraderError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
        except DAMAGE as error:
            raise GraderError(
                f"{path.name} is not a whole zip file. Download it again, or unpack it and give "
                "the folder."
            ) from error
        title = path.resolve().name
        entries = [entry._replace(name=_tidy(entry.name)) for entry in entries]
        if not (uploads := _uploads(title, entries, canvas_ids)):
            raise GraderError(
                f"{title} does not hold a class's submissions. Give the LMS's bulk download, or a "
                "folder with one zip or folder for each student, named with their id."
            )
        yield uploads


def _tidy(name: str) -> str:
    name = decode_name(name.encode(errors="surrogateescape"))  # as unzip may have left it
    return unicodedata.normalize("NFC", re.sub(r"^(\.?/)+", "", name))


def _uploads(title: str, entries: list[Entry], ids: set[str], depth: int = 0) -> list[Upload]:
    entries = [entry for entry in entries if not CLUTTER.match(entry.name.partition("/")[0])]
    tops = {entry.name.partition("/")[0] for entry in entries if not PAPERWORK.match(entry.name)}
    files, found = {entry.name: entry for entry in entries}, _Sorting(entries)
    found.take(layouts.MOODLE, layouts.moodle)
    blackboard = partial(layouts.blackboard, files, layouts.blackboard_title(files))
    found.take(layouts.BLACKBOARD, blackboard)
    found.take(layouts.BRIGHTSPACE, layouts.brightspace)
    if submitters := layouts.gradescope(files):
        found.take(layouts.GRADESCOPE, lambda name: submitters.get(name["folder"]))
    found.take_canvas(ids, len(tops))
    if not found.uploads:
        if ONE_STUDENTS & {top.lower() for top in tops} or (depth and any(map(CODE.search, tops))):
            return []
        if len(tops) == 1 and depth < 3:  # perhaps only the folder that the rest came in
            (top,) = tops
            inside = [
                entry._replace(name=entry.name[len(top) + 1 :])
                for entry in entries
                if entry.name.startswith(f"{top}/")
            ]
            uploads = _uploads(top, inside, ids, depth + 1)
            if uploads[1:] or (uploads and (uploads[0].lms or "submissions" in top.lower())):
                return uploads
    found.take_plain(slug=re.sub(r"[-_]submissions.*", "-", title))
    return list(found.uploads.values())


@dataclass
class _Sorting:
    """Files on their way into uploads. `rest` holds those that no layout has claimed yet."""

    rest: list[Entry]
    uploads: dict[tuple[object, ...], Upload] = field(default_factory=dict)

    def add(self, upload: Upload, entry: Entry, name: str, attempt: str = "") -> Upload:
        upload = self.uploads.setdefault((upload.lms, upload.label, attempt), upload)
        upload.entries.append(entry._replace(name=name))
        return upload

    def take(self, layout: re.Pattern[str], read: Callable[[re.Match[str]], Upload | None]) -> None:
        entries, self.rest = self.rest, []
        seen: dict[str, Upload | None] = {}
        for entry in entries:
            if (name := layout.match(entry.name)) and name[0] not in seen:
                seen[name[0]] = read(name)
            if name and (upload := seen[name[0]]):
                attempt = name.groupdict().get("time") or upload.people[0].name
                self.add(upload, entry, entry.name[name.end() :], attempt)
            else:
                self.rest.append(entry)

    def take_canvas(self, known: set[str], tops: int) -> None:
        found = {e: said for e in self.rest if (said := layouts.canvas(e.name, known))}
        names = defaultdict(set)
        for upload, _ in found.values():
            names[upload.label].add(upload.people[0])
        # A plain folder of name_2026_10_09.zip fits the pattern, but gives one number many names.
        if 2 * len(found) < tops or any(len(people) > 1 for people in names.values()):
            return
        self.rest = [entry for entry in self.rest if entry not in found]
        for entry, (one, name) in found.items():
            upload = self.add(one, entry, name)
            upload.attachment = max(upload.attachment, one.attachment)
            if name.lower().endswith(".zip") and upload.people[0].key("canvas"):
                upload.reply_as = entry.name

    def take_plain(self, slug: str) -> None:
        for entry in self.rest:
            if not PAPERWORK.match(entry.name):
                self.add(layouts.plain(entry.name, slug), entry, entry.name)
