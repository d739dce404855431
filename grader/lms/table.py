"""Read a CSV file as a spreadsheet saved it, and write it back the same way."""

import codecs
import csv
import io
import re
from collections.abc import Container
from dataclasses import dataclass
from itertools import islice

from bs4 import UnicodeDammit

from grader.errors import GraderError

SEPARATORS = ",;\t|"
HEADER_WITHIN = 30  # rows
MAX_BYTES = 64 * 2**20


@dataclass(frozen=True)
class Table:
    """Every row of a file, with `rows[top]` its header."""

    rows: list[list[str]]
    top: int
    separator: str
    quote_all: bool
    newline: str
    encoding: str
    bom: bytes

    @property
    def header(self) -> list[str]:
        return [cell.strip() for cell in self.rows[self.top]]

    def to_bytes(self) -> bytes:
        text = io.StringIO()
        csv.writer(
            text,
            delimiter=self.separator,
            lineterminator=self.newline,
            quoting=csv.QUOTE_ALL if self.quote_all else csv.QUOTE_MINIMAL,
        ).writerows(self.rows)
        return self.bom + text.getvalue().encode(self.encoding)


def squash(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.casefold())


def cell(row: list[str], column: int | None) -> str:
    """A cell's text. Spreadsheets drop empty cells from the end of a row."""
    return row[column].strip() if column is not None and column < len(row) else ""


def read_table(name: str, data: bytes, headings: Container[str], encoding: str | None) -> Table:
    """Parse a file whose header is the row with the most of these headings, or else of cells."""
    if len(data) > MAX_BYTES:
        raise GraderError(f"{name} is over {MAX_BYTES >> 20} MB. Give the class's CSV file.")
    if data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        raise GraderError(f"{name} is a workbook or a zip. Save the sheet as CSV and give that.")
    decoded = UnicodeDammit(data, user_encodings=["utf-8", encoding or "cp1252"])
    text = decoded.unicode_markup or ""
    used = codecs.lookup(decoded.original_encoding or "utf-8").name
    # No Western European word has three accented letters in a row. Other scripts, misread, do.
    garbled = used == "cp1252" and re.search(r"[^\0-\x7f]{3}", text)
    if garbled or not used.startswith(("utf", codecs.lookup(encoding or "cp1252").name)):
        raise GraderError(
            f"{name} is not in UTF-8 or {encoding or 'Windows-1252'}, so names would be garbled. "
            'Save it as "CSV UTF-8", or give its encoding, as in --encoding cp949 or gbk.'
        )

    def parse(separator: str, strict: bool = False) -> list[list[str]]:
        lines = io.StringIO(text, newline="")
        # Canvas's "    Points Possible" keeps its spaces, unless the whole file is typed that way.
        spaced = f'{separator} "' in text and f'{separator}"' not in text
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=spaced, strict=strict)
        return list(reader if strict else islice(reader, HEADER_WITHIN))

    try:
        _, _, above, separator = max(
            (
                (
                    sum(squash(one) in headings for one in row),
                    sum(map(bool, row)),
                    -number,
                    separator,
                )
                for separator in SEPARATORS
                for number, row in enumerate(parse(separator))
            ),
            key=lambda found: found[:3],
            default=(0, 0, 0, ","),
        )
        rows = parse(separator, strict=True) or [[]]
    except csv.Error as error:
        raise GraderError(
            f"{name} is not well-formed CSV ({error}). Look for a stray quotation mark, or "
            "download it again."
        ) from error
    ending = re.search(r"\r\n|\r|\n", text)
    return Table(
        rows,
        top=-above,
        separator=separator,
        quote_all=separator.join(f'"{heading}"' for heading in rows[-above]) in text,
        newline=ending[0] if ending else "\n",
        encoding=used,
        bom=data[: len(data) - len(decoded.markup)],
    )
