"""Made-up downloads and gradebooks, in each LMS's layout."""

import csv
import io
import zipfile

from hatmatrix.course.layout import Course
from hatmatrix.export.fill import fill_grade_sheet
from hatmatrix.gradebook.outcome import Outcome
from hatmatrix.lms.grade_sheet import read_grade_sheet, read_worksheet
from hatmatrix.submissions import collection
from hatmatrix.submissions.index import (
    SubmissionIndex,
)

CONFIG = "from hatmatrix.course import install\nc = get_config()\ninstall(c)\n"


def new_course(root, settings=""):
    """A course with two assignments that are never run."""
    for name in ("hw1", "hw2"):
        (root / "solutions" / name).mkdir(parents=True, exist_ok=True)
        (root / "solutions" / name / f"{name}.ipynb").write_text("{}")
    (root / "nbgrader_config.py").write_text(CONFIG + settings)
    return Course.load(root)


def build_notebook(text):
    """The bytes of what `map_notebooks` takes for hw1's notebook."""
    return f"HW1 {text}".encode()


def map_notebooks(files):
    result = [name for name, data in files.items() if data.startswith(b"HW1")]
    return {"hw1.ipynb": result[0]} if len(result) == 1 else {}


def build_zip(files, day=4):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in files.items():
            info = zipfile.ZipInfo(name, (2027, 1, day, 9, 0, 0)) if isinstance(name, str) else name
            archive.writestr(info, content, zipfile.ZIP_DEFLATED)
    return data.getvalue()


def collect_zip(course, files, day=4, worksheet=None):
    """Collect a zip of these files, downloaded on that day of January."""
    path = course.root / "download.zip"
    path.write_bytes(build_zip(files, day))
    return collection.collect_submissions(
        course, "hw1", path, map_notebooks, worksheet and read_worksheet(worksheet)
    )


def read_submitted_files(course):
    """Every student's files, as grading will see them."""
    directories = {
        student: course.get_submission_directory(student, "hw1")
        for student in course.list_students("hw1")
    }
    return {
        student: {name: path.read_bytes() for name, path in course.list_files(directory).items()}
        for student, directory in directories.items()
    }


def read_marks(text, heading_prefix="hw"):
    """The entries of one column of a filled file, by the row's first id."""
    header, *rows = csv.reader(io.StringIO(text.lstrip("\ufeff")))
    id_headings = ("ID", "Identifier", "Username")
    id_index = next(i for i, name in enumerate(header) if name in id_headings)
    index = next(i for i, name in enumerate(header) if name.startswith((heading_prefix, "Grade")))
    return {
        row[id_index]: row[index]
        for row in rows
        if row[id_index] and row[index] not in ("", "Needs Grading")
    }


def build_blackboard_receipt(name, username, *files):
    listed = "".join(f"\tOriginal filename: {own}\n\tFilename: {new}\n\n" for own, new in files)
    return (
        f"Name: {name} ({username})\nAssignment: Homework 1\n"
        "Date Submitted: Sunday, January 3, 2027 5:45:12 PM EST\nCurrent Grade: Needs Grading\n\n"
        f"Comments:\nThere are no student comments for this assignment.\n\nFiles:\n{listed}"
    )


def build_gradescope_metadata(*submissions):
    """From (number, time, [(name, sid, email), ...])."""
    text = "---\n"
    for number, time, people in submissions:
        text += f"submission_{number}:\n  :submitters:\n"
        for name, sid, email in people:
            text += f"  - :name: {name}\n    :sid: {sid}\n    :email: {email}\n"
        text += f"  :created_at: {time}\n  :score: 0.0\n"
    return text


CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,hw1 (4410),Quiz (4411),Current Score
,,,,,Manual Posting,,
    Points Possible,,,,,20.00,5.00,(read only)
"Quill, Ada",101,S0001,aquill,Section A,,4.00,80.00
"Marsh, Bo",102,S0002,bmarsh,Section A,,EX,
"Núñez, Dí",103,S0003,dnunez,Section B,,,
"Student, Test",999,,abc123,Section A,,,
"""
MOODLE = """\
\ufeffIdentifier,"Full name","Email address",Status,Grade,"Maximum Grade","Grade can be changed",\
"Last modified (submission)","Last modified (grade)","Feedback comments"
"Participant 501","Ada Quill",ada@example.edu,"Submitted for grading",,20.00,Yes,\
"Sunday, 3 January 2027, 5:45 PM",-,"Two lines,
and a ""quote""."
"Participant 502","Bo Marsh",bo@example.edu,"Submitted for grading - 9 hours late",,20.00,Yes,\
"Monday, 4 January 2027, 9:00 AM",-,
"Participant 503","Dí Núñez",di@example.edu,"No submission",,20.00,Yes,-,-,
"""
BLACKBOARD = """\
\ufeff"Last Name","First Name","Username","Student ID","Last Access","Availability",\
"hw1 [Total Pts: 20 Score] |445566","Total [Total Pts: up to 25 Score] |445500"\r
"Quill","Ada","aquill","0001","2027-01-03 17:45:12","Yes","Needs Grading","4.00"\r
"Marsh","Bo","bmarsh","0002","2027-01-04 09:00:00","Yes","Needs Grading",""\r
"Núñez","Dí","dnunez","0003","","Yes","",""\r
"""
BRIGHTSPACE = """\
OrgDefinedId,Username,Last Name,First Name,hw1 Points Grade <Numeric MaxPoints:20 Weight:10>,\
End-of-Line Indicator\r
#0001,#aquill,Quill,Ada,,#\r
#0002,#bmarsh,Marsh,Bo,,#\r
#0003,#dnunez,Núñez,Dí,,#\r
"""
GRADEBOOKS = {
    "Canvas": CANVAS,
    "Moodle": MOODLE,
    "Blackboard": BLACKBOARD,
    "Brightspace": BRIGHTSPACE,
    "Gradescope": CANVAS,
}
STUDENTS = {
    "Canvas": ["101", "102"],
    "Moodle": ["501", "502"],
    "Blackboard": ["aquill", "bmarsh"],
    "Brightspace": ["3101", "3102"],
    "Gradescope": ["S0001", "S0002"],
}


def build_download(kind, ada, bo):
    """Ada hands in at 17:45 on 3 January, New York time, and Bo at 09:00 the next day."""
    return {
        "Canvas": {"quillada_101_9001_hw1.ipynb": ada, "marshbo_LATE_102_9002_hw1-1.ipynb": bo},
        "Moodle": {
            "Ada Quill_501_assignsubmission_file/hw1.ipynb": ada,
            "Bo Marsh_502_assignsubmission_file/hw1 (1).ipynb": bo,
        },
        "Blackboard": {
            "hw1_aquill_attempt_2027-01-03-17-45-12_hw1.ipynb": ada,
            "hw1_aquill_attempt_2027-01-03-17-45-12.txt": build_blackboard_receipt(
                "Ada Quill", "aquill"
            ),
            "hw1_bmarsh_attempt_2027-01-04-09-00-00_Copy of hw1.ipynb": bo,
        },
        "Brightspace": {
            "3101-88001 - Ada Quill - Jan 3, 2027 545 PM/hw1.ipynb": ada,
            "3102-88001 - Bo Marsh - Jan 4, 2027 900 AM/work.zip": build_zip({"a/mine.ipynb": bo}),
            "index.html": "<html>",
        },
        "Gradescope": {
            "assignment_7_export/submission_11/hw1.ipynb": ada,
            "assignment_7_export/submission_12/hw1.ipynb": bo,
            "assignment_7_export/submission_metadata.yml": build_gradescope_metadata(
                (11, "2027-01-03 22:45:12.5 Z", [("Ada Quill", "S0001", "ada@example.edu")]),
                (12, "2027-01-04 06:00:00.0 -08:00", [("Bo Marsh", "S0002", "bo@example.edu")]),
            ),
        },
    }[kind]


LATE_POLICY = """
c.Lateness.due = {"hw1": "2027-01-03 23:59"}
c.Lateness.timezone = "America/New_York"
c.Lateness.percent_per_day = 10
"""


def fill_gradebook(course, text, totals, column=None, overwrite=(), encoding="utf-8"):
    """The filled file and the report. Totals are out of 8, and None is held."""
    gradebook_path, output_path = course.root / "gradebook.csv", course.root / "filled.csv"
    gradebook_path.write_bytes(text.encode(encoding))
    outcomes = [
        Outcome(student, "", "held" if total is None else "graded", 8, [], total=total)
        for student, total in totals.items()
    ]
    sheet = read_grade_sheet(gradebook_path, "hw1", column)
    report = fill_grade_sheet(
        SubmissionIndex(course, "hw1"), outcomes, sheet, output_path, overwrite=overwrite
    )
    return output_path.read_bytes().decode(encoding), report
