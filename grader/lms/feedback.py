"""Pack the feedback pages under the names that an LMS takes back."""

import io
import zipfile
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from grader.errors import GraderError
from grader.lms.register import load

PAGE = "feedback.html"


def pack_feedback(course: Path, pages: Mapping[str, Path], target: Path) -> list[str]:
    """Pack the pages, which are by student id. Return those whose page is just <id>.html."""
    attempts = load(course).attempts
    senders = Counter(attempt.reply_as for attempt in attempts.values())
    by_id = []
    if target.is_dir():
        raise GraderError(f"{target} is a folder. Give --feedback the name of a zip to write.")
    draft = target.with_name(f".{target.name}.new")
    try:
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for student, page in pages.items():
                name = attempts[student].reply_as if student in attempts else ""
                if name and senders[name] == 1:  # a group would all get one member's page
                    content = page.read_bytes()
                    archive.writestr(name, content if name.endswith(PAGE) else _zipped(content))
                else:
                    archive.writestr(f"{student}.html", page.read_bytes())
                    by_id.append(student)
        draft.replace(target)
    except OSError as error:
        raise GraderError(
            f"Cannot write {target}: {error.strerror}. Choose another place."
        ) from error
    return by_id


def _zipped(page: bytes) -> bytes:
    """Canvas hands a file back under the name of the student's own zip, so it must be one."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(PAGE, page)
    return buffer.getvalue()
