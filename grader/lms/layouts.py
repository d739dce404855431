"""How each LMS names the files in its download, and what a name says."""

import re
from datetime import timedelta, timezone
from os.path import commonprefix

import yaml

from grader.errors import GraderError
from grader.lms.identity import Person, person
from grader.lms.roster import parse_roster
from grader.lms.upload import Upload, parse_time
from grader.unpack.entries import DAMAGE, Entry
from grader.unpack.limits import MB
from grader.unpack.names import ARCHIVE

CANVAS = re.compile(
    r"(?P<name>[^/ ]*?)(?P<late>_late)?_(?P<numbers>(\d+_){2,}|\d+_(?=(text|link)\.html$))[^/]+$",
    re.I,
)
CANVAS_ANONYMOUS = re.compile(r"(?P<late>LATE_)?(?P<label>anon_[^\W_]+)_(?P<attachment>\d+)_")
MOODLE = re.compile(r"(?P<name>[^/]*?)(_(?P<id>\d+))?_assignsubmission_[a-z]+(_?/|_)")
BLACKBOARD = re.compile(r"(?P<who>[^/]+?)_attempt_(?P<time>\d{4}(-\d\d){5})(_|(?=\.txt$))")
BRIGHTSPACE = re.compile(
    r"(?P<id>\d+)-\d+ - (?P<name>[^/]*?) ?- "
    r"(?P<time>((?!- )[^/])*(?<!\d)20\d\d(?!\d|\s*-\s)((?! - )[^/])+)(/| - )"
)
GRADESCOPE = re.compile(r"(?P<folder>submission_\d+)/")
FILLER = re.compile(r"(?<![^\W_])((assignment|hw|a)[ _-]?0?1|softmax|submission)(?![^\W_])", re.I)
# Hours from UTC. CST, IST and their like mean different things in different countries.
ZONES = {"UTC": 0, "GMT": 0, "BST": 1, "CET": 1, "CEST": 2, "AEST": 10, "AEDT": 11, "EST": -5}
ZONES |= {"EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}


def canvas(file: str, known: set[str]) -> tuple[Upload, str] | None:
    """A file's upload, and the name that the student gave it. `known` holds user numbers."""
    if name := CANVAS_ANONYMOUS.match(file):
        label, attachment, start = name["label"], name["attachment"], name.end()
        one = person(upload=label)
    elif name := CANVAS.match(file):
        numbers = name["numbers"].split("_")[:-1]
        # A group called team_7, or a file called 2026_work.zip, adds a number at either end.
        at = max(
            range(len(numbers) - 1),
            key=lambda i: (len(numbers[i]) > 2, numbers[i] in known, -i),
            default=0,
        )
        used = numbers[: at + 2]
        label, attachment = numbers[at], "".join(used[at + 1 :]) or "0"
        start = name.start("numbers") + len("_".join(used)) + 1
        one = person("_".join([name["name"], *numbers[:at]]), canvas=label)
    else:
        return None
    upload = Upload("Canvas", label, [one], late=bool(name["late"]), attachment=int(attachment))
    return upload, file[start:]


def moodle(name: re.Match[str]) -> Upload:
    one = person("" if name["name"] == "Participant" else name["name"], moodle=name["id"] or "")
    reply = name[0].rpartition("_assignsubmission_")[0] + "_assignsubmission_file_"
    if "_assignsubmission_file" in name[0]:
        reply = name[0]
    return Upload("Moodle", name["id"] or name["name"], [one], reply_as=reply + "feedback.html")


def blackboard(files: dict[str, Entry], title: str, name: re.Match[str]) -> Upload:
    receipt = files.get(f"{name['who']}_attempt_{name['time']}.txt")
    text = _read(receipt, MB).decode("utf-8-sig", "replace") if receipt else ""
    # Only the first lines are Blackboard's own; the student's comments follow.
    who = re.match(r"[^:\n]+: *(.*)\((.+)\)", text)
    zone = re.search(r"\d\d:\d\d.* ([A-Z]{3,4})\s*$", "\n".join(text.split("\n")[2:3]))
    if who and name["who"].endswith(f"_{who[2]}"):
        one = person(who[1], login=who[2])
    else:  # title and username may both hold underscores, but every file has the same title
        one = person(login=name["who"].removeprefix(title))
    time = parse_time(re.sub(r"-(\d\d)-(\d\d)-(\d\d)$", r" \1:\2:\3", name["time"]))
    if time and zone and zone[1] in ZONES:
        time = time.replace(tzinfo=timezone(timedelta(hours=ZONES[zone[1]])))
    return Upload("Blackboard", one.key("login"), [one], time)


def blackboard_title(files: dict[str, Entry]) -> str:
    """The assignment's title, which starts the name of each of Blackboard's files."""
    starts = [name["who"] for name in map(BLACKBOARD.match, files) if name]
    return commonprefix(starts).rpartition("_")[0] + "_"  # noqa: RUF071 (not paths)


def brightspace(name: re.Match[str]) -> Upload:
    """Some sites add an identifier to the name: "flast First Last", "20260012 - First Last"."""
    hint, dash, rest = name["name"].partition(" - ")
    if not dash:
        hint, _, rest = hint.partition(" ")
    # A first word with no digit in it may be a username, or may be part of the name.
    certain = dash or (" " in rest and re.search(r"[\d@]", hint))
    hint = hint if certain or not hint.istitle() else ""
    one = person(rest if certain else name["name"], brightspace=name["id"], hint=hint)
    time = parse_time(name["time"])
    return Upload("Brightspace", name["id"], [one], time, reply_as=name[0] + "feedback.html")


def gradescope(files: dict[str, Entry]) -> dict[str, Upload]:
    """The export's account of who sent each folder, and when."""
    said: dict[str, tuple[list[Person], str]] = {}
    if entry := files.get("submission_metadata.yml"):
        try:
            # The base loader makes only strings, so ids keep their leading zeros.
            for folder, about in yaml.load(_read(entry), yaml.CBaseLoader).items():
                people = [
                    person(one[":name"], sid=one.get(":sid", ""), email=one.get(":email", ""))
                    for one in about[":submitters"]
                ]
                said[folder] = people, about.get(":created_at", "")
        except (yaml.YAMLError, AttributeError, KeyError, TypeError) as error:
            raise GraderError(f"{entry.name} is damaged. Export the submissions again.") from error
    elif entry := files.get("submission_metadata.csv"):
        roster = parse_roster(entry.name, _read(entry))
        times = roster.values("submissiontime")
        for one, number in roster.values("submissionid").items():
            said.setdefault(f"submission_{number}", ([], times[one]))[0].append(one)
    return {
        folder: Upload("Gradescope", folder, people, parse_time(time))
        for folder, (people, time) in said.items()
        if people
    }


def plain(file: str, slug: str) -> Upload:
    """The upload that a file belongs to where no LMS named it: that of its top folder or zip."""
    top, folder, _ = file.partition("/")
    suffix = None if folder else ARCHIVE.search(top) or re.search(r"\.\w+$", top)
    label = top[: suffix.start() if suffix else None]
    label = (label.removeprefix(slug) if slug.endswith("-") else label) or top
    alias = FILLER.sub("", label).strip(" _-")
    return Upload("", label, [person(alias if " " in alias else "", upload=label, alias=alias)])


def _read(entry: Entry, limit: int = 256 * MB) -> bytes:
    if entry.open is None:
        return b""
    try:
        with entry.open() as file:
            return file.read(limit)
    except (*DAMAGE, OSError) as error:
        raise GraderError(f"{entry.name!r} is damaged. Download everything again.") from error
