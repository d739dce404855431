"""Layouts, attempts, times and groups."""

import os
import zipfile
from dataclasses import replace
from datetime import UTC, timedelta
from pathlib import Path

import pytest
import yaml

from grader.errors import GraderError
from grader.lms import collect, fill
from grader.lms.dating import NO_TIME
from tests.lms import simulated
from tests.lms.course import files, grade, outcome, work
from tests.lms.simulated import DOWNLOADS, SENT, Member, download, gradebook, scores, zipped

ONE = Member("one")
LATER = replace(ONE, sent=SENT + timedelta(days=1))
ZIP = zipped(work(5))


@pytest.fixture
def take(course, tmp_path):
    """Collect a download that holds these files."""

    def take(content, *roster, **options):
        (tmp_path / "bulk.zip").write_bytes(zipped(content))
        return collect(course, tmp_path / "bulk.zip", *roster, **options)

    return take


@pytest.mark.parametrize(
    ("name", "id"),
    [
        ("lastfirst_40211_9001733_work.zip", "40211"),
        ("lastfirst_late_40211_9001733_work-1.zip", "40211"),
        ("team_7_40211_9001733_work.zip", "40211"),
        ("lastfirst_40211_9001733_2026_10_work.zip", "40211"),
        ("LATE_anon_aB3xZ_9001733_work.zip", "anon_aB3xZ"),
        ("submissions/李明_40211_9001733_work.zip", "40211"),
        ("First Last_5512_assignsubmission_file_work.zip", "5512"),
        ("First Last_5512_assignsubmission_file_/work.zip", "5512"),
        (". Last_5512_assignsubmission_file/work.zip", "5512"),
        ("Participant_5512_assignsubmission_file/work.zip", "5512"),
        ("Default group_assignsubmission_file/work.zip", "Default_group"),
        ("Softmax HW_flast_attempt_2026-10-09-23-58-07_work.zip", "flast"),
        ("31877-204551 - First Last-Name - Oct 9, 2026 926 PM - a - b.zip", "31877"),
        ("softmax-submissions/softmax-first-last/work.zip", "first-last"),
        ("./first.last.zip", "first.last"),
        ("[a]+b (c)*.zip", "a__b__c"),
        ("one/assignment1/submission.zip", "one"),
    ],
)
def test_layouts(name, id, take, course):
    assert outcome(course, take({name: ZIP, "__MACOSX/._x": b"", ".DS_Store": b""})) == {id: 5}


def test_a_plain_folder_of_zips_folders_and_clones(course, tmp_path):
    for name, content in {
        "a_2026_10_09.zip": ZIP,
        "b_2026_10_09.zip": ZIP,
        "clone/.git/hooks/hook.py": b"",
        "clone/cs231n/classifiers/softmax.py": b"6",
        "data only/cifar-10-python.tar.gz": b"",
        "deep/" + "d/" * 70 + "x.py": b"",
        "scores.csv": b"",
    }.items():
        (tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "in" / name).write_bytes(content)
    (tmp_path / "in/link").symlink_to(tmp_path / "in/clone")
    assert outcome(course, collect(course, tmp_path / "in")) == {
        **{"a_2026_10_09": 5, "b_2026_10_09": 5, "clone": 6},
        **{"data_only": "failed", "deep": "failed", "link": "failed"},
    }


def test_plain_names_are_matched_to_the_roster(take, course, tmp_path):
    two = Member("two", "Émile", "Last")
    roster = gradebook("plain", ["one", two, "three"], tmp_path)
    collected = take({"ONE_hw1.zip": ZIP, "Last, Emile.zip": ZIP, "four.zip": ZIP}, roster)
    assert outcome(course, collected) == {"one": 5, "two": 5, "three": "missing"}
    assert "four" in collected.problems[0]
    assert take({"four.zip": ZIP}, matches=["four="]).problems == []
    assert take({"four.zip": ZIP}, matches=["four=four"]).added == ["four"]


def test_names_that_make_the_same_id_stay_apart(take, course):
    both = {"a b.zip": zipped(work(1)), "A+B.zip": zipped(work(2))}
    assert outcome(course, take(both)) == {"a_b": 1, "A_B-2": 2}
    assert outcome(course, take(dict(reversed(both.items())))) == {"a_b": 1, "A_B-2": 2}


@pytest.mark.parametrize("lms", DOWNLOADS)
def test_collecting_again(lms, course, tmp_path):
    old = download(lms, {ONE: work(1), "two": work(2)}, tmp_path, "old.zip")
    new = download(lms, {LATER: work(3), "two": work(2), "new": work(4)}, tmp_path, "new.zip")
    one, two = sorted((first := outcome(course, collect(course, old))), key=first.get)
    (course / f"submitted/{two}/assignment1/cs231n/classifiers/softmax.py").write_text("9")

    collected = collect(course, new)
    assert (len(collected.added), collected.updated, collected.unchanged) == (1, [one], [two])
    assert (course / f"replaced/{one}/1/cs231n/classifiers/softmax.py").read_text() == "1"
    collected = collect(course, old)
    assert sorted(outcome(course, collected).values()) == [3, 4, 9]
    assert "older attempt" in collected.problems[0]


@pytest.mark.parametrize("lms", DOWNLOADS)
def test_an_older_download_never_seen_before_does_not_win(lms, course, tmp_path):
    collect(course, download(lms, {LATER: work(3)}, tmp_path))
    assert [
        *outcome(course, collect(course, download(lms, {ONE: work(1)}, tmp_path))).values()
    ] == [3]


def test_copying_old_work_again_does_not_shut_out_new_work(course, tmp_path):
    (tmp_path / "in").mkdir()
    for score, date in [(1, 1000), (1, 3000), (2, 2000)]:
        (tmp_path / "in/one.zip").write_bytes(zipped(work(score)))
        os.utime(tmp_path / "in/one.zip", (date, date))
        assert outcome(course, collect(course, tmp_path / "in")) == {"one": score}


@pytest.mark.parametrize("layout", [simulated.blackboard_files, simulated.brightspace_files])
def test_the_latest_attempt_with_code_is_taken(layout, take, course):
    attempts = layout(LATER, {"b.zip": zipped(work(2))}) | layout(ONE, {"a.zip": ZIP})
    assert [*outcome(course, take(attempts)).values()] == [2]
    last = replace(ONE, sent=SENT + timedelta(days=30))
    collected = take(attempts | layout(last, {"report.pdf": b""}))
    assert [*outcome(course, collected).values()] == [2]


@pytest.mark.parametrize(
    ("content", "utc"),
    [
        (simulated.blackboard_files(ONE, {"a.zip": ZIP}, "PDT"), "2026-10-10 06:58"),
        (simulated.blackboard_files(ONE, {"a.zip": ZIP}, "IST"), "2026-10-09 18:28"),
        (simulated.brightspace_files(ONE, {"a.zip": ZIP}), "2026-10-09 18:28"),
        ({"1-2 - A B - Oct 9, 2026 1205 AM/a.zip": ZIP}, "2026-10-08 18:35"),
        ({"1-2 - A B - 9 October 2026 926 PM/a.zip": ZIP}, "2026-10-09 15:56"),
        ({"1-2 - A B - 09 October, 2026 2126/a.zip": ZIP}, "2026-10-09 15:56"),
        (simulated.gradescope_files({ONE: work(5)}), "2026-10-09 23:58"),
    ],
)
def test_times_are_written_in_utc(content, utc, take, course):
    take(content, timezone="Pacific/Auckland")
    take(content, timezone="Asia/Kolkata")
    (id,) = take(content).unchanged
    assert files(course, id)["timestamp.txt"].decode() == f"{utc}:00.000000 UTC"


def test_attempts_that_cannot_be_ordered_are_not_guessed(take, course):
    both = {f"1-2 - A B - {day} août 2026 926/a.zip": ZIP for day in (9, 10)}
    assert outcome(course, take(both)) == {"1": "failed"}


def test_moodle_times_come_from_the_worksheet(course, tmp_path):
    bulk = download("Moodle", {ONE: work(1)}, tmp_path)
    collect(course, bulk, gradebook("Moodle", [ONE], tmp_path), "Europe/London")
    (id,) = collect(course, bulk).unchanged
    assert files(course, id)["timestamp.txt"] == b"2026-10-09 22:58:00.000000 UTC"


def test_the_late_mark_follows_canvas(course, tmp_path):
    (id,) = collect(course, download("Canvas", {replace(ONE, late=True): work(1)}, tmp_path)).added
    assert "late.txt" in files(course, id)
    assert collect(course, download("Canvas", {ONE: work(1)}, tmp_path)).updated == [id]
    assert files(course, id) == work(1)


@pytest.mark.parametrize("inside", [True, False])
def test_students_cannot_write_our_records(inside, take, course):
    claims = dict.fromkeys(
        ["timestamp.txt", "late.txt", "undated.txt", "problem.txt"], b"2001-01-01"
    )
    sent = {"a.zip": zipped(work(5) | claims)} if inside else work(5) | claims
    (id,) = take(simulated.moodle_files(ONE, sent)).added
    assert files(course, id) == work(5) | {"undated.txt": NO_TIME["Moodle"].encode()}


@pytest.mark.parametrize(
    ("sent", "reason"),
    [
        ({"work.rar": b"Rar!"}, "work.rar"),
        ({"work.zip": ZIP[:-30]}, "cannot be read"),
        ({"a.zip": zipped({"a.py": b"", "a.py/b.py": b""})}, "a file's name"),
        ({"a.zip": zipped({"a.py": b"", "late.txt/b.py": b""})}, "a file's name"),
    ],
)
def test_an_unusable_upload_fails_alone_until_mended(sent, reason, take, course):
    content = simulated.blackboard_files(ONE, sent)
    content |= simulated.blackboard_files(Member("two"), {"a.zip": ZIP})
    collected = take(content)
    assert outcome(course, collected) == {"one": "failed", "two": 5}
    assert reason in collected.problems[0]
    assert reason in files(course, "one")["problem.txt"].decode()
    (course / "submitted/one/assignment1/problem.txt").unlink()
    assert take(content).problems == []
    assert "problem.txt" not in files(course, "one")


TEAM = [Member("one", group="Team 7"), Member("two", group="Team 7")]


def test_a_gradescope_group_reaches_every_member(course, tmp_path):
    bulk = download("Gradescope", dict.fromkeys(TEAM, work(5)), tmp_path)
    assert outcome(course, collect(course, bulk)) == {"one": 5, "two": 5}


def test_gradescope_metadata_as_csv(take, course):
    about = (
        b"Name,Email,Submission ID,Submission Time\nA B,a@example.edu,7,2026-10-09 23:58:07 -0700"
    )
    take({"submission_metadata.csv": about, "submission_7/a.zip": ZIP})
    assert files(course, "a")["timestamp.txt"] == b"2026-10-10 06:58:07.000000 UTC"


@pytest.mark.parametrize("rosters", [[True], [False], [False, True]])
def test_a_moodle_group_is_not_the_participant_with_its_number(rosters, take, course, tmp_path):
    sheet = gradebook("Moodle", [*TEAM, "three"], tmp_path)
    content = {f"Team 7_{Member('three').number('Moodle')}_assignsubmission_file/a.zip": ZIP}
    for given in rosters:
        collected = take(content, sheet if given else None)
    filled = fill(course, sheet, grade(course, collected))
    assert scores("Moodle", filled.content) == {"one": "5.00", "two": "5.00", "three": ""}


def test_a_moodle_group_is_remembered_without_the_worksheet(take, course, tmp_path):
    name = "Team 7_88_assignsubmission_file/a.zip"
    take({name: ZIP}, gradebook("Moodle", TEAM, tmp_path))
    assert [*outcome(course, take({name: zipped(work(6))})).values()] == [6, 6]


def test_a_match_by_name_is_undone_when_a_namesake_enrols(take, course, tmp_path):
    one, two = Member("one", last="Same"), Member("two", last="Same")
    content = simulated.brightspace_files(two, {"a.zip": ZIP})
    take(content, gradebook("Brightspace", [one], tmp_path))
    collected = take(content, gradebook("Brightspace", [one, two], tmp_path))
    assert outcome(course, collected) == {"one": "failed", "two": "failed"}
    for matches in ([f"{two.number('Brightspace')}=two"], []):
        assert outcome(course, take(content, matches=matches)) == {"one": "missing", "two": 5}


@pytest.mark.parametrize("given", [True, False])
def test_a_canvas_group_needs_its_members_named(given, take, course, tmp_path):
    sheet, label = gradebook("Canvas", [*TEAM, "three"], tmp_path), ONE.number("Canvas")
    content = {f"team7_{label}_9001733_a.zip": ZIP}

    def posted(collected):
        filled = fill(course, sheet, grade(course, collected), missing_as_zero=True)
        return [*scores("Canvas", filled.content).values()]

    assert posted(take(content, sheet if given else None)) == ["5.00", "", ""]
    assert "group" in take(content, sheet).problems[0]
    assert posted(take(content, matches=[f"{label}=one,two"])) == ["5.00", "5.00", "0.00"]


def test_someone_added_after_the_roster_is_collected_and_listed(course, tmp_path):
    bulk = download("Canvas", {"one": work(1), "new": work(2)}, tmp_path)
    collected = collect(course, bulk, gradebook("Canvas", ["one"], tmp_path))
    assert len(collected.added) == 2
    assert "not on the roster" in collected.problems[0]


def test_work_put_there_by_hand_is_kept(take, course):
    (course / "submitted/one/assignment1").mkdir(parents=True)
    (course / "submitted/one/assignment1/mine.py").write_text("mine")
    assert take({"one.zip": ZIP}).updated == ["one"]
    assert (course / "replaced/one/1/mine.py").read_text() == "mine"


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (work(1), {}, "one zip or folder for each student"),
        ({}, {}, "bulk download"),
        ({"one.zip": ZIP}, {"timezone": "Eastern"}, "America/New_York"),
        ({"one.zip": ZIP}, {"sent": "1/2/27"}, "2027-02-01"),
        ({"one.zip": ZIP}, {"matches": ["two=one"]}, "names no upload"),
        ({"one.zip": ZIP}, {"matches": ["one=nobody"]}, "fits 0 students"),
        ({"one.zip": ZIP}, {"roster": Path("absent.csv")}, "Cannot read"),
        ({"x/submission_metadata.yml": b"[", "x/submission_1/a.py": b""}, {}, "damaged"),
    ],
)
def test_bad_input_changes_nothing(content, options, message, take, course):
    with pytest.raises(GraderError, match=message):
        take(content, **options)
    assert [*course.iterdir()] == []


@pytest.mark.parametrize("impostor", [{":email": "one@elsewhere.example"}, {":sid": ONE.sid}])
def test_a_coincidence_is_not_a_match(impostor, take, course, tmp_path):
    submitters = [{":name": "Other Person", **impostor}]
    if ":sid" in impostor:  # mistyped, and so the same as its true owner's
        submitters.append({":name": ONE.name, ":sid": ONE.sid, ":email": ONE.email})
    about = {f"submission_{n}": {":submitters": [one]} for n, one in enumerate(submitters)}
    content = {f"{folder}/a.zip": ZIP for folder in about}
    content["submission_metadata.yml"] = yaml.safe_dump(about).encode()
    collected = take(content, gradebook("Canvas", [ONE], tmp_path))
    assert collected.added == []
    assert "Other Person" in collected.problems[0]


def test_a_failed_write_leaves_the_old_attempt_for_the_next_run(take, course):
    take({"one.zip": ZIP})
    (course / "replaced").write_text("in the way")
    with pytest.raises(GraderError, match="collect again"):
        take({"one.zip": zipped(work(6))})
    assert files(course, "one") == work(5)
    (course / "replaced").unlink()
    assert outcome(course, take({"one.zip": zipped(work(6))})) == {"one": 6}


@pytest.mark.parametrize(
    "layout",
    [
        "{n}-204551 - {login} Same Name - Oct 9, 2026 1158 PM/a.zip",
        "{n}-204551 - {sid} Same Name - Oct 9, 2026 1158 PM/a.zip",
        "{n}-204551 - {sid} - Same Name- Oct 9, 2026 1158 PM - a.zip",
        "{n}-204551 - {login} - Same Name - Oct 9, 2026 1158 PM - a.zip",
    ],
)
@pytest.mark.parametrize("roster_first", [True, False])
def test_an_identifier_in_a_brightspace_name_is_used(layout, roster_first, take, course, tmp_path):
    twins = Member("one", "Same", "Name"), Member("two", "Same", "Name")
    content = {
        layout.format(n=n, login=one.login, sid=one.sid): zipped(work(n))
        for n, one in enumerate(twins, 1)
    }
    roster = gradebook("Brightspace", twins, tmp_path)
    added = take(content, roster if roster_first else None, timezone="UTC").added
    collected = take(content, roster)
    assert (collected.unchanged, collected.problems) == (added, [])
    assert files(course, added[0])["timestamp.txt"].startswith(b"2026-10-09 23:58")
    filled = fill(course, roster, grade(course, collected))
    assert scores("Brightspace", filled.content) == {"one": "1.00", "two": "2.00"}


LEGACY = {
    "cp949": ["김민준", "이서연", "박지호", "최수아", "정도윤", "강하은", "조시우", "윤지우"],
    "gbk": ["王伟", "李娜", "张敏", "刘洋", "陈静", "杨磊", b"\xab\\\xb7\xbc".decode("gbk")],
}


@pytest.mark.parametrize("how", ["zip", "unzipped", "with --encoding"])
@pytest.mark.parametrize("encoding", LEGACY)
def test_names_in_a_legacy_code_page_stay_apart(encoding, how, course, tmp_path, monkeypatch):
    names, bulk = LEGACY[encoding], tmp_path / "bulk"
    if how == "unzipped":
        bulk.mkdir()
        for n, name in enumerate(names):
            (bulk / os.fsdecode(name.encode(encoding) + b".zip")).write_bytes(zipped(work(n)))
    else:
        content = {f"{name}.zip": zipped(work(n)) for n, name in enumerate(names)}
        with monkeypatch.context() as patch:  # zipfile itself writes only UTF-8
            legacy = lambda info: (info.filename.encode(encoding), 0)  # noqa: E731
            patch.setattr("zipfile.ZipInfo._encodeFilenameFlags", legacy)
            bulk.write_bytes(zipped(content))
    named = how == "with --encoding"
    first = collect(course, bulk, encoding=encoding if named else None)
    assert sorted(outcome(course, first).values()) == [*range(len(names))]
    assert first.added == sorted(names) if named else "--encoding" in first.notes[0]
    assert collect(course, bulk).unchanged == first.added


@pytest.mark.parametrize("encoding", LEGACY)
def test_a_roster_in_a_legacy_code_page_needs_it_named(encoding, take, course, tmp_path):
    people = [Member(f"s{n}", "", name) for n, name in enumerate(LEGACY[encoding])]
    roster = gradebook("plain", people, tmp_path, encoding=encoding)
    with pytest.raises(GraderError, match=r"not in UTF-8.*--encoding"):
        take({"s0.zip": ZIP}, roster)
    collected = take({"s0.zip": ZIP}, roster, encoding=encoding)
    assert [one.name for one in collected.students] == LEGACY[encoding]
    filled = fill(course, roster, grade(course, collected))
    assert scores("plain", filled.content, encoding=encoding)["s0"] == "5.00"


@pytest.mark.parametrize(
    ("bulk_saved", "sheet_saved", "in_zip", "in_sheet", "said"),
    [  # in hours after SENT
        (5, 5, 5, 0, "2026-10-09 23:58"),
        (5, 99, 5, 0, "2026-10-09 23:58"),  # a later worksheet, but nothing was sent in between
        (5, 9, 5, 7, "after the download"),
        (99, 99, 5, 48, "after the download"),  # both were copied
        (50, 5, 50, 0, "older than the download"),
    ],
)
def test_a_worksheet_dates_only_the_download_of_its_time(
    bulk_saved, sheet_saved, in_zip, in_sheet, said, course, tmp_path
):
    def at(hours):
        return replace(ONE, sent=SENT + timedelta(hours=hours))

    bulk = download("Moodle", {at(in_zip): work(1)}, tmp_path)
    sheet = gradebook("Moodle", [at(in_sheet)], tmp_path)
    for path, hours in ((bulk, bulk_saved), (sheet, sheet_saved)):
        os.utime(path, (0, at(hours).sent.replace(tzinfo=UTC).timestamp()))
    (id,) = collect(course, bulk, sheet, "UTC").added
    found = files(course, id)
    assert said in (found.get("timestamp.txt") or found["undated.txt"]).decode()


@pytest.mark.parametrize("sign", ["no submission", "upload dates", "second worksheet"])
def test_other_signs_that_a_worksheet_does_not_fit(sign, course, tmp_path):
    two, sent = Member("two"), {ONE: work(1), Member("two"): work(2)}
    bulk = download("Moodle", sent, tmp_path)
    if sign == "no submission":
        sent[two] = None
    elif sign == "upload dates":
        with zipfile.ZipFile(bulk, "a") as archive:
            (name,) = simulated.moodle_files(ONE, {"b.py": b""})
            archive.writestr(zipfile.ZipInfo(name, LATER.sent.timetuple()[:6]), b"")
    else:
        collect(course, bulk, gradebook("Moodle", sent, tmp_path), "UTC")
        sent = [replace(ONE, sent=SENT + timedelta(hours=1)), two]
    collect(course, bulk, gradebook("Moodle", sent, tmp_path), "UTC")
    assert files(course, ONE.number("Moodle")).keys() & {"timestamp.txt", "undated.txt"} == {
        "undated.txt"
    }


def test_sent_dates_only_the_work_that_has_no_time(take, course):
    take({"one.zip": ZIP, "two.zip": ZIP})
    take({"one.zip": ZIP, "two.zip": ZIP}, sent="2027-02-01 12:00Z")
    take({"one.zip": ZIP, "two.zip": zipped(work(6))}, sent="2027-02-03 12:00Z")
    take({"one.zip": ZIP, "two.zip": zipped(work(6))})
    days = [files(course, id)["timestamp.txt"][:10] for id in ("one", "two")]
    assert days == [b"2027-02-01", b"2027-02-03"]


def test_a_score_is_not_posted_over_an_attempt_that_was_never_collected(course, tmp_path):
    bulk = download("Moodle", {ONE: work(1)}, tmp_path)
    standings = grade(course, collect(course, bulk, gradebook("Moodle", [ONE], tmp_path)))
    filled = fill(course, gradebook("Moodle", [LATER], tmp_path), standings)
    assert (filled.reasons, len(filled.problems)) == ({"not collected": 1}, 1)
