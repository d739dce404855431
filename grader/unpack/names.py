"""What a file's name says: code, an archive, clutter, or a path that is not safe to write."""

import re
from urllib.parse import quote

from cs231n.handin.sorting import MODULE, NOTEBOOK

# Files about a submission, which `collect` and nbgrader write beside its code.
TIME, LATE, UNDATED = "timestamp.txt", "late.txt", "undated.txt"
PROBLEM, SKIPPED, SECRET = "problem.txt", "skipped.txt", "submission_secret.txt"
RECORDS = {TIME, LATE, UNDATED, PROBLEM, SKIPPED, SECRET}
CODE = re.compile(f"{MODULE.pattern}|{NOTEBOOK.pattern}", re.I)
# Canvas may put its resubmission counter inside the suffix: work.tar-1.gz.
ARCHIVE = re.compile(r"\.(zip|tgz|tar(-\d+)?(\.gz|\.bz2|\.xz)?)$", re.I)
CLUTTER = re.compile(
    r"\.\S|(__MACOSX|__pycache__|site-packages|node_modules)$|cifar-10+-(python|binary|batches)",
    re.I,
)
# Only these parts of an environment are skipped, as some students make one in their own folder.
ENVIRONMENT_MARKS = {"pyvenv.cfg", "conda-meta"}
ENVIRONMENT_PARTS = {"bin", "scripts", "lib", "lib64", "library", "include", "share", "tools"}


def is_safe(name: str) -> bool:
    parts = name.encode().split(b"/")
    return len(name.encode()) < 700 and all(
        part not in (b"", b"..") and len(part) < 256 and not re.fullmatch(rb"[A-Za-z]:", part)
        for part in parts
    )


def decode_name(name: bytes, encoding: str | None = None) -> str:
    """Decode a file's name, or spell its bytes out as "%B1%E8", so that no two names become one."""
    try:
        return name.decode(encoding or "utf-8")
    except UnicodeDecodeError:
        # In GBK and Shift JIS, the second byte of a character can be that of a backslash.
        return re.sub(rb"[\x80-\xff]\\?", lambda found: quote(found[0]).encode(), name).decode()
