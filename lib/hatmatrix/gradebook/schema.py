"""hatmatrix's own tables in nbgrader's database, so that they change in one transaction."""

from nbgrader.api import Gradebook
from sqlalchemy import JSON, Column, Index, Integer, MetaData, String, Table, false, text, update

METADATA = MetaData()

RECORDS = Table(
    "hatmatrix_record",
    METADATA,
    Column("assignment", String(128), primary_key=True),
    Column("student", String(128), primary_key=True),
    Column("format", Integer, nullable=False),
    Column("record", JSON, nullable=False),
)

EVENTS = Table(
    "hatmatrix_event",
    METADATA,
    Column("sequence", Integer, primary_key=True),
    Column("id", String(32), nullable=False, unique=True),
    Column("format", Integer, nullable=False),
    Column("batch", String(64), nullable=False, index=True),
    Column("time", String(32), nullable=False),
    Column("marker", String(128), nullable=False),
    Column("assignment", String(128), nullable=False),
    Column("notebook", String(128), nullable=False),
    Column("question", String(128), nullable=False),
    Column("student", String(128), nullable=False),
    Column("field", String(64), nullable=False),
    Column("value", JSON),
    Column("parents", JSON, nullable=False),
    Column("status", String(16), nullable=False),
    Index("hatmatrix_event_target", "assignment", "student", "notebook", "question", "field"),
)

# Without these, reading one student's marks scans the whole class's.
NBGRADER_INDEXES = {
    "grade": "notebook_id",
    "comment": "notebook_id",
    "submitted_notebook": "assignment_id",
}


def create_tables(gradebook: Gradebook) -> None:
    """Add the tables and indexes that `gradebook` lacks."""
    if gradebook.db.info.get(METADATA):
        return
    METADATA.create_all(gradebook.db.connection())
    for table, column in NBGRADER_INDEXES.items():
        statement = f'CREATE INDEX IF NOT EXISTS hatmatrix_{table}_index ON "{table}" ({column})'
        gradebook.db.execute(text(statement))
    gradebook.db.commit()
    gradebook.db.info[METADATA] = True


def acquire_write_lock(gradebook: Gradebook) -> None:
    """Begin a write transaction now, so that no other process changes what is read next."""
    create_tables(gradebook)
    gradebook.db.execute(update(RECORDS).where(false()).values(format=RECORDS.c.format))
