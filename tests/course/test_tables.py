import csv
import io
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hatmatrix.course.tables import parse_number, read_table, write_table
from hatmatrix.course.times import parse_time
from hatmatrix.errors import CourseError


def read(path):
    return read_table(path, lambda headings: "id" in headings, "It needs an id.")


@given(
    rows=st.lists(st.lists(st.text('aé ,;\t"\n', max_size=4), min_size=2, max_size=2), max_size=4),
    delimiter=st.sampled_from(",;\t"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    ending=st.sampled_from(["\n", "\r\n"]),
    quoting=st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
)
def test_changing_a_column_changes_no_other_byte(
    tmp_path_factory, rows, delimiter, encoding, ending, quoting
):
    def saved(mark):
        text = io.StringIO()
        writer = csv.writer(text, delimiter=delimiter, lineterminator=ending, quoting=quoting)
        writer.writerow(["id", "before", "mark", "after"])
        writer.writerows(["1", before, mark, after] for before, after in rows)
        return text.getvalue().encode(encoding)

    path = tmp_path_factory.getbasetemp() / "table.csv"
    path.write_bytes(saved(""))
    table = read(path)
    assert table.encode_with_cells(2, [(row, "6.50") for row in table.rows]) == saved("6.50")


def test_short_row_is_lengthened_and_a_title_is_kept(tmp_path):
    (path := tmp_path / "t.csv").write_text("Marks, 2027\n\nid,a,mark\n,,\n1\n2, x, 3")
    table = read(path)
    assert table.encode_with_cells(2, [(row, "6,5") for row in table.rows]) == (
        b'Marks, 2027\n\nid,a,mark\n,,\n1,,"6,5"\n2, x, "6,5"'
    )


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "is empty"),
        (b"PK\3\4...", "Save it as CSV"),
        (b"id,name\n1,A\0da\n", "not a table in plain text"),
        (b"a,b\n1,2\n", "It needs an id"),
        (b"id,name\n1,Quill, Ada\n", "line 2: this row has more cells"),
        (b'id,name\n1,"Quill\n2,Marsh\n', "line 2: a quoted cell"),
    ],
)
def test_file_that_cannot_be_read_says_why(tmp_path, data, message):
    (tmp_path / "t.csv").write_bytes(data)
    with pytest.raises(CourseError, match=message):
        read(tmp_path / "t.csv")


def test_text_is_never_a_formula_and_numbers_stay_numbers(tmp_path):
    write_table(tmp_path / "t.csv", ["a"], [["=1+1", "+x", "-x", "\t@x", -1.5, None, "Dí, N"]])
    assert (tmp_path / "t.csv").read_text() == "a\n'=1+1,'+x,'-x,'\t@x,-1.5,,\"Dí, N\"\n"


def test_numbers():
    texts = ["6.5", "6,5", "0,125", "1,000.00", "1,234", "nan", "EX", ""]
    assert [parse_number(text) for text in texts] == [6.5, 6.5, 0.125, 1000, None, None, None, None]


@pytest.mark.parametrize(
    ("text", "time"),
    [
        ("2027-01-03", datetime(2027, 1, 3, 23, 59)),
        ("2027-01-03 23:00", datetime(2027, 1, 3, 23, 0)),
        ("2027-01-03T00:00:00Z", datetime(2027, 1, 3, tzinfo=UTC)),
        ("3 Jan 2027 5pm", datetime(2027, 1, 3, 17)),
        ("1/13/2027 9:00", datetime(2027, 1, 13, 9)),
        *((text, None) for text in ["1/3/2027", "13/1/27", "Jan 3", "Friday", "-", "", "46390"]),
        ("2027-01-03 17:00 XYZ", None),
    ],
)
def test_time_is_read_only_if_it_has_one_meaning(text, time):
    assert parse_time(text) == time
