"""Spreadsheets saved as text: reading them, changing single cells, and writing new ones."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from bs4 import UnicodeDammit

from hatmatrix import storage
from hatmatrix.errors import CourseError

MAX_BYTES = 50_000_000
DELIMITERS = ",;\t|"
MAX_ROWS_ABOVE_HEADER = 20


@dataclass(frozen=True)
class Row:
    line: int
    start: int  # where the row begins in the file's text
    cells: list[str]  # as written

    def __getitem__(self, column: int | None) -> str:
        """Return the normalized text of the cell at index `column`; empty if there is none."""
        if column is None or column >= len(self.cells):
            return ""
        return " ".join(unicodedata.normalize("NFKC", self.cells[column]).split())

    def get_texts(self) -> list[str]:
        return [self[column] for column in range(len(self.cells))]

    def get_headings(self) -> list[str]:
        return [text.casefold().replace("_", " ") for text in self.get_texts()]


@dataclass(frozen=True)
class Table:
    path: Path
    header: Row
    rows: list[Row]  # without the empty ones
    delimiter: str
    text: str
    encoding: str
    byte_order_mark: bytes

    def find_column(self, *names: str) -> int | None:
        """Return the index of the first of the lower-case `names` that is a heading."""
        headings = self.header.get_headings()
        for name in names:
            if headings.count(name) > 1:
                raise self.create_error(
                    self.header, f"two columns are headed {name!r}. Delete one."
                )
            if name in headings:
                return headings.index(name)
        return None

    def create_error(self, row: Row, problem: str) -> CourseError:
        return CourseError(f"{self.path}, line {row.line}: {problem}")

    def encode_with_cells(self, column: int, values: Iterable[tuple[Row, str]]) -> bytes:
        """Return the file's bytes with `values` written in `column` and nothing else changed."""
        pieces, offset = [], 0
        for row, value in sorted(values, key=lambda pair: pair[0].start):
            start, end = self._get_span(row, min(column, len(row.cells) - 1))
            if self.delimiter in value or self.text.startswith('"', start):
                value = f'"{value}"'
            if (missing := column + 1 - len(row.cells)) > 0:
                start, value = end, self.delimiter * missing + value
            pieces += [self.text[offset:start], value]
            offset = end
        return self.byte_order_mark + "".join([*pieces, self.text[offset:]]).encode(self.encoding)

    def select_cells(self, columns: Sequence[int], rows: Iterable[Row]) -> bytes:
        """Encode the header and `rows`, restricted to `columns`, with the file's own quoting."""
        newline = "\r\n" if "\r\n" in self.text else "\n"
        lines = (
            self.delimiter.join(self._get_raw_cell(row, column) for column in columns) + newline
            for row in [self.header, *rows]
        )
        return self.byte_order_mark + "".join(lines).encode(self.encoding)

    def _get_raw_cell(self, row: Row, column: int) -> str:
        if column >= len(row.cells):
            return ""
        start = self._get_span(row, column - 1)[1] + 1 if column else row.start
        return self.text[start : self._get_span(row, column)[1]]

    def replace_cells(self, column: int, values: Iterable[tuple[Row, str]]) -> Table:
        """Return a copy of the table with `values` written in `column`."""
        text = self.encode_with_cells(column, values)[len(self.byte_order_mark) :].decode(
            self.encoding
        )
        rows = [
            row
            for row in _parse_rows(self.path, text, self.delimiter)
            if row.line > self.header.line
        ]
        return replace(self, text=text, rows=rows)

    def _get_span(self, row: Row, column: int) -> tuple[int, int]:
        start = end = row.start - 1
        for cell in row.cells[: column + 1]:
            start = end + 1
            while self.text.startswith(" ", start):
                start += 1
            quotes = 2 + cell.count('"') if self.text.startswith('"', start) else 0
            end = start + len(cell) + quotes
        return start, end


def read_table(path: Path, is_header: Callable[[list[str]], bool], expected: str) -> Table:
    """Read the table under the first row whose lower-cased cells satisfy `is_header`.

    `expected` is a sentence that describes that header, for when there is none.
    """
    data = _read_bytes(path)
    decoded = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"])
    text, encoding = decoded.unicode_markup or "", decoded.original_encoding or "utf-8"
    body = text.encode(encoding, "replace")
    if "\0" in text or not data.endswith(body):
        raise CourseError(f"{path} is not a table in plain text. Save it as CSV (UTF-8).")

    headers: list[tuple[Row, str]] = []
    for delimiter in DELIMITERS:
        with suppress(CourseError):
            leading_rows = islice(_parse_rows(path, text, delimiter), MAX_ROWS_ABOVE_HEADER + 1)
            headers += islice(
                ((r, delimiter) for r in leading_rows if is_header(r.get_headings())), 1
            )
    if not headers:
        raise CourseError(f"{path} has no header row that is recognised. {expected}")
    header, delimiter = max(headers, key=lambda candidate: len(candidate[0].cells))
    rows = [row for row in _parse_rows(path, text, delimiter) if row.start > header.start]
    rows = [row for row in rows if row.get_texts() != header.get_texts()]
    table = Table(path, header, rows, delimiter, text, encoding, data[: len(data) - len(body)])
    width = max(column for column, heading in enumerate(header.get_texts(), 1) if heading)
    for row in rows:
        if any(row.get_texts()[width:]):
            raise table.create_error(
                row,
                "this row has more cells than the header has names. "
                f"Name every column, and put quotes around any cell with {delimiter!r} in it.",
            )
    return table


def _read_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise CourseError(f"{path} is over {MAX_BYTES // 10**6} MB. Is it the right file?")
        data = path.read_bytes()
    except OSError as error:
        raise CourseError(f"{path} cannot be read: {error.strerror}.") from error
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise CourseError(f"{path} is a workbook or a zip, not text. Save it as CSV (UTF-8).")
    if not data.strip():
        raise CourseError(f"{path} is empty. Replace it or delete it.")
    return data


def _parse_rows(path: Path, text: str, delimiter: str) -> Iterator[Row]:
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    line, start = 1, 0
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                yield Row(line, start, cells)
            line, start = reader.line_num + 1, lines.tell()
    except csv.Error as error:
        raise CourseError(
            f"{path}, line {line}: a quoted cell is not closed properly ({error}). "
            "Correct it, or download the file again."
        ) from error


def parse_number(text: str) -> float | None:
    """Parse `text` with a decimal point or comma. Return None if invalid or ambiguous (1,234)."""
    if re.fullmatch(r"[+-]?[1-9]\d{0,2}(,\d{3})+\.\d+", text):
        return float(text.replace(",", ""))
    if re.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}", text):
        return None
    is_number = re.fullmatch(r"[+-]?\d{0,20}[.,]?\d{1,20}([eE][+-]?\d\d?)?", text)
    return float(text.replace(",", ".")) if is_number else None


def write_table(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write `header` and `rows` to `path` as CSV, escaping formulas. None is an empty cell."""
    text = io.StringIO()
    csv.writer(text).writerows([_escape_formula(cell) for cell in row] for row in [header, *rows])
    storage.write_atomically(path, text.getvalue().encode("utf-8", "replace"))


def _escape_formula(cell: object) -> object:
    formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if formula else cell
