"""Gradebook files, the plain CSV and packed feedback."""

import csv
import io
import re
import zipfile
from dataclasses import replace

import pytest

from grader.errors import GraderError
from grader.lms import collect, fill, pack_feedback, plain_csv
from grader.people import Student
from tests.lms.course import standing, work
from tests.lms.simulated import (
    GRADEBOOKS,
    Member,
    download,
    gradebook,
    gradebook_rows,
    saved,
    scores,
)

ONE = standing(Student("one"), score=87.5)


@pytest.fixture
def fill_in(course, tmp_path):
    def fill_in(content, standings=(ONE,), **options):
        (tmp_path / "g.csv").write_bytes(content)
        return fill(course, tmp_path / "g.csv", standings, **options)

    return fill_in


@pytest.mark.parametrize("zero", [True, False])
@pytest.mark.parametrize("lms", GRADEBOOKS)
def test_only_final_scores_are_posted(lms, zero, fill_in):
    cases = {  # status, the cell before, the cell after
        "a": ("graded", "3", "50.00"),
        "b": ("graded", "EX", "EX"),
        "c": ("needs_marking", "", ""),
        "d": ("failed", "", ""),
        "e": ("missing", "", "0.00" * zero),
        "f": ("missing", "Exempt", "Exempt"),
        "g": ("missing", "12", "12"),
    }
    sent = {id: case[0] != "missing" for id, case in cases.items()}
    rows = gradebook_rows(lms, sent, marks={id: case[1] for id, case in cases.items()})
    standings = [standing(Student(id), case[0], 50) for id, case in cases.items()]
    filled = fill_in(saved(rows), standings, missing_as_zero=zero)
    assert scores(lms, filled.content) == {id: case[2] for id, case in cases.items()}
    assert filled.reasons == {"excused": 2, "needs_marking": 1, "failed": 1, "missing": 2 - zero}
    assert filled.notes == ["a (Student a): 3 became 50.00."]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("separator", [",", ";", "\t"])
@pytest.mark.parametrize("lms", GRADEBOOKS)
def test_nothing_else_changes(lms, separator, encoding, fill_in):
    quoting = csv.QUOTE_ALL if lms == "Blackboard" else csv.QUOTE_MINIMAL

    def file(mark):
        rows = gradebook_rows(lms, [Member("one", "Zoë", "Ñ")], 20, marks={"one": mark})
        return saved([["Grades"], [], *rows, []], separator, encoding, "\r\n", quoting)

    assert fill_in(file("")).content == file("17.50")


@pytest.mark.parametrize(
    "title", ["A1", "HW 01", "Homework #1: kNN", "assignment1", "Softmax (v2)"]
)
@pytest.mark.parametrize("lms", GRADEBOOKS)
def test_the_column_is_found_by_name(lms, title, fill_in):
    filled = fill_in(saved(gradebook_rows(lms, ["one"], title=title)))
    assert scores(lms, filled.content) == {"one": "87.50"}


@pytest.mark.parametrize("title", ["A12", "Data 1", "HW 1.5", "Softmax quiz", "Project"])
def test_other_columns_are_only_filled_on_request(title, fill_in):
    content = saved(gradebook_rows("Canvas", ["one"], title=title))
    with pytest.raises(GraderError, match=f'"{title}". Choose one with --column'):
        fill_in(content)
    for column in (title.upper(), "77120", f"{title} (77120)"):
        assert scores("Canvas", fill_in(content, column=column).content) == {"one": "87.50"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,HW 1,Softmax\none,,", "several columns"),
        ("one,First Last", "row of headings"),
        ("", "row of headings"),
        ("name,A1\nA B,\nA B,", "tell them apart"),
        ("Student,ID,Section,A1 (7)\nA B,1,S,", "number of points"),
        ("Email address,Assignment: A1 (Real)\none@example.edu,-", "grading worksheet"),
        ("id,A1\n", "no students"),
        ("PK\3\4", "Save the sheet as CSV"),
        ('id,name,A1\none,"A,\ntwo,B,', "quotation mark"),
        ("id,name,A1\none,A,\nONE,B,", "Rows 2 and 3"),
        ("Username,A1 [Total Pts: 0 Score] |5\none,", "number of points"),
        ('Username,"A1 [Total Pts: 1,000 Score] |5"\none,', "two ways"),
        ("Identifier,Email address,Grade,Scale\nParticipant 1,one@example.edu,,Pass", "of points"),
    ],
)
def test_a_file_that_cannot_be_filled_says_why(text, message, fill_in):
    with pytest.raises(GraderError, match=message):
        fill_in(text.encode())


def test_identifiers_survive_a_spreadsheet(fill_in):
    content = b"Student ID,Name,A1\n123,A B\n1.23457E+11,C D\n1.23457E+11,E F\n"
    standings = [standing(Student("00123"), score=1), standing(Student("x", "E", "F"), score=2)]
    filled = fill_in(content, standings)
    assert filled.content == content.replace(b"A B", b"A B,1.00").replace(b"E F", b"E F,2.00")


def test_a_locked_moodle_grade_is_left(fill_in):
    content = saved(gradebook_rows("Moodle", ["one"])).replace(b"Yes", b"No")
    assert fill_in(content).reasons == {"locked": 1}


def test_plain_csv():
    hostile = Student("two", "=1+1", "a;@b", "\t-2")
    failed = replace(standing(hostile, "failed", 0), note="line\n\x1b[2J")
    first, second = csv.DictReader(io.StringIO(plain_csv([ONE, failed])))
    assert [*first][:5] == ["student_id", "status", "score", "max_score", "auto_score"]
    assert (first["score"], first["max_score"], first["loss"]) == ("87.5", "100", "87.5")
    assert (second["score"], second["auto_score"], second["loss"]) == ("", "", "")
    texts = [second[name] for name in ("first_name", "last_name", "email", "note")]
    assert texts == ["'=1+1", "a;'@b", "' -2", "line [2J"]


@pytest.mark.parametrize("lms", [*GRADEBOOKS, "plain"])
def test_feedback_is_named_as_the_download_was(lms, course, tmp_path):
    bulk = download(lms, {"one": work(1)}, tmp_path)
    collected = collect(course, bulk, gradebook(lms, ["one", "two"], tmp_path))
    (id,) = collected.added
    (course / "page.html").write_text("page")
    by_id = pack_feedback(course, {id: course / "page.html"}, tmp_path / "feedback.zip")
    with zipfile.ZipFile(bulk) as sent, zipfile.ZipFile(tmp_path / "feedback.zip") as back:
        original, (name,) = sent.namelist()[-1], back.namelist()
        page = back.read(name)
    if lms == "Canvas":
        assert name == original
        page = zipfile.ZipFile(io.BytesIO(page)).read("feedback.html")
    elif lms in ("Moodle", "Brightspace"):
        assert name == original.replace("submission.zip", "feedback.html")
    else:
        assert (name, by_id) == ("one.html", ["one"])
    assert page == b"page"


@pytest.mark.parametrize("lms", GRADEBOOKS)
def test_columns_may_have_been_moved(lms, fill_in):
    def file(mark):
        rows = gradebook_rows(lms, ["one"], 40, marks={"one": mark})
        return saved([row[::-1] for row in rows], quoting=csv.QUOTE_ALL)

    assert fill_in(file("")).content == file("35.00")


TRANSLATED = {
    "Moodle, German": (
        "ID;Name;E-Mail-Adresse;Status;Bewertung;Bestwertung;Änderbar;Abgabe;Zuletzt\n"
        "Teilnehmer/in51;A B;one@example.edu;Abgegeben;{};40,00;Ja;9. Oktober 2026, 23:58;-\n"
        "Teilnehmer/in52;C D;two@example.edu;Abgegeben;;40,00;Ja;9. Oktober 2026, 23:59;-\n"
        "Teilnehmer/in53;E F;three@example.edu;Keine Abgabe;{};40,00;Ja;-;-\n"
    ),
    "Moodle, Chinese, with a workflow and comments": (
        "标识,全名,电子邮件,状态,成绩,最高分,流程,可改,提交时间,评分时间,评语\n"
        "参与者51,甲,one@example.edu,已提交,{},40.00,未评,是,2026年10月9日 23:58,-,\n"
        "参与者52,乙,two@example.edu,已提交,,40.00,未评,是,2026年10月9日 23:59,-,\n"
        "参与者53,丙,three@example.edu,未提交,{},40.00,未评,是,-,-,\n"
    ),
    "Canvas, French": (
        "Étudiant;ID;ID SIS;Connexion;Groupe;Devoir (77120);Note\n"
        ";;;;;Publication manuelle;\n"
        "    Points possibles;;;;;40,00;(lecture seule)\n"
        "B, A;51;S1;one;G;{};\nF, E;53;S3;three;G;{};\n"
    ),
    "Canvas, Korean": (
        "학생,아이디,로그인,섹션,과제 (77120)\n    배점,,,,40.00\n"
        "갑,51,one,1,{}\n병,53,three,1,{}\n"
    ),
    "Blackboard, Dutch": (
        '"Achternaam","Voornaam","Gebruikersnaam","Taak [Totaal ptn: 40 Score] |77120"\n'
        '"B","A","one","{}"\n"F","E","three","{}"\n'
    ),
}


@pytest.mark.parametrize("kind", TRANSLATED)
def test_a_translated_file_is_known_by_its_structure(kind, fill_in):
    text, mark = TRANSLATED[kind], "," if ";" in TRANSLATED[kind] else "."
    standings = [ONE, standing(Student("two"), "missing"), standing(Student("three"), "missing")]
    column = None if "Moodle" in kind else "77120"
    filled = fill_in(text.format("", "").encode(), standings, column=column, missing_as_zero=True)
    assert filled.lms == kind.partition(",")[0]
    assert filled.content.decode() == text.format(f"35{mark}00", f"0{mark}00")


@pytest.mark.parametrize("kind", TRANSLATED)
def test_a_translated_file_with_no_maximum_is_not_written_to(kind, fill_in):
    text = re.sub(r"\b40([.,]00)?", "", TRANSLATED[kind]).format("", "")
    column = {"Moodle, German": "Bewertung"}.get(kind, "成绩" if "Moodle" in kind else "77120")
    with pytest.raises(GraderError, match="points"):
        fill_in(text.encode(), column=column)


def test_a_class_list_is_scaled_only_to_a_maximum_that_it_gives(fill_in):
    assert fill_in(b"id,A1\none,\n").notes == ["The file gives no maximum: scores are out of 100."]
    with pytest.raises(GraderError, match="Points Possible"):
        fill_in(b"id,A1 (20)\none,\n")
    assert fill_in(b"id,A1 (20)\nPoints Possible,20\none,\n").content.endswith(b"one,17.50\n")


@pytest.mark.parametrize(("lms", "cell"), [("Moodle", ""), ("Blackboard", "Needs Grading")])
def test_work_that_the_lms_has_and_we_lack_is_not_given_zero(lms, cell, fill_in):
    content = saved(gradebook_rows(lms, ["one"], marks={"one": cell}))
    filled = fill_in(content, [standing(Student("one"), "missing")], missing_as_zero=True)
    assert filled.reasons == {"not collected": 1}
    assert "collect again" in filled.problems[0]


def test_a_worksheet_that_is_not_recognised_gets_no_unscaled_scores(fill_in):
    lines = TRANSLATED["Moodle, German"].format("", "").splitlines()
    reordered = "\n".join(";".join(line.split(";")[::-1]) for line in lines)
    with pytest.raises(GraderError, match="seems to have a maximum"):
        fill_in(reordered.encode(), column="Bewertung")


def test_a_row_of_totals_is_nobody(fill_in):
    assert fill_in(b"id,name,A1\none,A B,\nTotal,,9\n").reasons == {}
