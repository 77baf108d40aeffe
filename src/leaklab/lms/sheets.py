"""Read Canvas's gradebook export or Moodle's grading worksheet, even as a spreadsheet saved it."""

import codecs
import csv
import io
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from leaklab.errors import UserError
from leaklab.lms.roster import Person
from leaklab.lms.systems import Lms

MOST_MB = 50
_HEADER_WITHIN = 20  # rows
_PARTICIPANT = re.compile(r"\D*[^\W\d_]\D*(\d+)")  # the word before the number is translated
_LOGINS = ("sis login id", "sis user id", "username", "id number")

Row = list[str]


@dataclass(frozen=True)
class Sheet:
    path: Path
    lms: Lms
    header: Row
    rows: list[Row]  # each as long as the header
    separator: str
    has_bom: bool

    @cached_property
    def titles(self) -> list[str]:
        return list(map(plain, self.header))

    def column(self, *titles: str) -> int | None:
        found = [index for index, title in enumerate(self.titles) if title in titles]
        if len(found) > 1:
            raise UserError(f"{self.path} has two columns called {self.header[found[0]]!r}.")
        return found[0] if found else None

    def cell(self, row: Row, title: str) -> str:
        return "" if (index := self.column(title)) is None else row[index].strip()

    @cached_property
    def students(self) -> list[tuple[Person, Row]]:
        return [(person, row) for row in self.rows if (person := self._person(row))]

    @cached_property
    def name_columns(self) -> list[int]:
        titles = ("student", "full name", "lastname", "firstname")
        found = [index for title in titles if (index := self.column(title)) is not None]
        # Under blind marking a worksheet has neither names nor addresses.
        return found or ([1] if self._email_column else [])

    @cached_property
    def _email_column(self) -> int | None:
        """Found by its cells, as Moodle translates its title."""
        for index in range(len(self.header)) if self.lms is Lms.MOODLE else ():
            addresses = sum(bool(re.fullmatch(r"\S+@\S+", row[index].strip())) for row in self.rows)
            if addresses > len(self.rows) / 2 or self.titles[index] == "email address":
                return index
        return None

    def _person(self, row: Row) -> Person | None:
        if self.lms is Lms.CANVAS:
            # A spreadsheet may format the id as a decimal number.
            key = re.sub(r"[.,]00?$", "", plain(self.cell(row, "id")))
        else:
            match = _PARTICIPANT.fullmatch(plain(row[self.column("identifier") or 0]))
            key = match[1] if match else ""
        name = ", ".join(row[index].strip() for index in self.name_columns)
        email = "" if self._email_column is None else row[self._email_column].strip()
        logins = tuple(filter(None, (self.cell(row, title) for title in _LOGINS)))
        return Person(key, name, email if "@" in email else "", logins) if key else None

    def serialised(self) -> bytes:
        text = io.StringIO()
        csv.writer(text, delimiter=self.separator).writerows([self.header, *self.rows])
        return text.getvalue().encode("utf-8-sig" if self.has_bom else "utf-8")


def read_sheet(path: Path) -> Sheet:
    if not path.is_file():
        raise UserError(f"There is no sheet at {path}.")
    if path.stat().st_size > MOST_MB * 10**6:
        raise UserError(f"{path} is past the limit of {MOST_MB} MB for a sheet.")
    content = path.read_bytes()
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise UserError(f'{path} is not UTF-8 text. Save it as "CSV UTF-8".') from None
    for separator in ",;\t":
        if found := _find_header(text, separator):
            lms, start = found
            header, *rows = _table(path, text, separator, start)
            sheet = Sheet(path, lms, header, rows, separator, content.startswith(codecs.BOM_UTF8))
            if not sheet.students:
                raise UserError(f"{path} lists no students.")
            return sheet
    raise UserError(
        f"{path} has neither Canvas's Student and ID columns nor Moodle's Identifier column, "
        "separated by commas, semicolons or tabs. Give the CSV file that the LMS exports."
    )


def plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).replace("_", " ").split()).casefold()


def number(text: str) -> float | None:
    """A number with either decimal mark. None for anything else, such as the ambiguous 1,000."""
    text = plain(text)
    if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", text):
        return None
    if match := re.fullmatch(r"(-?\d{1,3}(?:[.,\s']\d{3})+)[.,](\d\d?)", text):
        text = f"{re.sub(r'[^-0-9]', '', match[1])}.{match[2]}"
    is_number = re.fullmatch(r"[-+]?(?:\d+|\d*[.,]\d+)(?:e[-+]?\d\d?)?", text)
    return float(text.replace(",", ".")) if is_number else None


def _find_header(text: str, separator: str) -> tuple[Lms, int] | None:
    """Which LMS wrote the sheet, and how many rows stand above its header."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    above: Row = []
    start = 0
    try:
        for index, row in zip(range(_HEADER_WITHIN), reader):
            titles = set(map(plain, row)) - {""}
            if "id" in titles and titles & {"student", "lastname"}:
                return Lms.CANVAS, index
            if "identifier" in titles and len(titles) > 1:
                return Lms.MOODLE, index
            if titles and _is_translated_worksheet(above, row):
                return Lms.MOODLE, start
            if titles:
                above, start = list(titles), index
    except csv.Error:
        pass
    return None


def _is_translated_worksheet(titles: Row, row: Row) -> bool:
    """In any language there are five titles or more, and then a participant with a maximum."""
    is_header = len(titles) >= 5 and not re.search(r"\d", "".join(titles))
    return is_header and bool(_PARTICIPANT.fullmatch(row[0].strip())) and any(map(number, row))


def _table(path: Path, text: str, separator: str, start: int) -> Iterator[Row]:
    """The header and the rows below it, without the title and empty rows that an LMS refuses."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, strict=True)
    width = 0
    try:
        for index, row in enumerate(reader):
            if index < start or not "".join(row).strip():
                continue
            width = width or len(row)
            if "".join(row[width:]).strip():
                raise csv.Error("it has more cells than the header")
            yield row[:width] + [""] * (width - len(row))
    except csv.Error as error:
        raise UserError(f"{path}, line {reader.line_num}: {error}. Export it again.") from None
