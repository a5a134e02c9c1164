"""Which rows of a gradebook each submission belongs to. Only ids and groups decide."""

from collections import defaultdict

from hatmatrix.course.roster import People, Person
from hatmatrix.course.student_ids import IdKey
from hatmatrix.errors import CourseError
from hatmatrix.export.proposals import write_proposals
from hatmatrix.export.reason_codes import ExportCode
from hatmatrix.export.report import ExportReport, ReportItem
from hatmatrix.gradebook.outcome import Outcome
from hatmatrix.lms.attempt import AttemptMetadata
from hatmatrix.lms.grade_sheet import GradeSheet
from hatmatrix.lms.registry import ID_SCHEMES, build_keys_in_all_scopes, get_id_keys, get_lms
from hatmatrix.submissions import authors
from hatmatrix.submissions.index import SubmissionIndex

type Matches = list[tuple[Person, list[Outcome]]]


class Matcher:
    def __init__(self, sheet: GradeSheet, index: SubmissionIndex) -> None:
        self._sheet, self._index, self._roster = sheet, index, index.roster
        self._people = People(sheet.table, ID_SCHEMES)

    def match_outcomes(self, outcomes: list[Outcome], report: ExportReport) -> Matches:
        """Pair each row with its `outcomes`. List the rest of both sides in `report`."""
        by_line, worksheet = defaultdict(list), self._sheet.worksheet
        matched_lines, name_only, groups = set(), [], []
        for outcome in outcomes:
            stored = self._index.get_metadata(outcome.student)
            metadata = authors.resolve_author(self._roster, stored, self._people)
            lms, label = get_lms(metadata), (outcome.name, outcome.student)
            if self._is_author_unknown(metadata):
                report.unfilled.append(ReportItem(*label, [lms.explain_unknown_author(metadata)]))
                continue
            for member, rows in self._list_candidates(metadata):
                lines = [person.row.line for person in rows]
                matched_lines.update(lines)
                if len(rows) > 1:
                    reason = ExportCode.DUPLICATE_ROWS(lines=lines)
                    report.unfilled.append(ReportItem(*label, [reason], member))
                elif not rows and lms.is_matched_by_name and not member:
                    name_only.append(metadata)
                elif not rows:
                    report.only_graded.append(ReportItem(*label, member=member))
                elif worksheet and worksheet.is_resubmitted(metadata):
                    report.unfilled.append(ReportItem(*label, [ExportCode.RESUBMITTED()], member))
                else:
                    by_line[lines[0]].append(outcome)
                    if not member and lms.is_probable_group(metadata, rows[0]):
                        groups.append(metadata)

        unmatched = [person for person in self._people.all if person.row.line not in matched_lines]
        if name_only:
            root = self._index.course.root
            report.advice.append(write_proposals(root, self._roster, name_only, unmatched))
        else:
            report.only_in_gradebook = [
                ReportItem(person.name, person.ids[0])
                for person in unmatched
                if person.name not in self._sheet.lms.test_student_names
            ]
        if groups:
            names = [metadata.name for metadata in groups]
            report.advice.append(ExportCode.PROBABLE_GROUPS(lms=groups[0].kind, names=names))
        return [(p, by_line[p.row.line]) for p in self._people.all if p.row.line in by_line]

    def find_named_lines(self, identifier: str, matches: Matches) -> set[int]:
        """Return the gradebook lines that `identifier`, an argument of --overwrite, names."""
        lines = {p.row.line for p in self._find_rows(build_keys_in_all_scopes(identifier))}
        submission_lines = {
            person.row.line
            for person, outcomes in matches
            if any(outcome.student == identifier for outcome in outcomes)
        }
        if len(lines) > 1 or (submission_lines and not lines <= submission_lines):
            raise CourseError(
                f"--overwrite {identifier} matches several students. Use a username or an email."
            )
        if not (lines or submission_lines):
            raise CourseError(
                f"--overwrite {identifier} matches no row of {self._sheet.table.path}. "
                "Use an id from that file or from grades.csv."
            )
        return lines or submission_lines

    def _list_candidates(self, metadata: AttemptMetadata) -> list[tuple[str, list[Person]]]:
        """Return each author's name (empty unless in a group), with the rows that have their id."""
        if self._sheet.worksheet and self._sheet.worksheet.find_members(metadata):
            return [(person.name, [person]) for person in self._people.find_group(metadata.name)]
        if members := authors.find_members(self._roster, metadata):
            return [(p.name or p.ids[0], self._find_rows(p.keys)) for p in members]
        return [("", self._find_rows(get_id_keys(metadata)))]

    def _is_author_unknown(self, metadata: AttemptMetadata) -> bool:
        """Return whether the id is ambiguous, or matches a row that may not be the author's."""
        if metadata.is_ambiguous:
            return True
        if not get_lms(metadata).has_worksheet or authors.find_members(self._roster, metadata):
            return False
        if not self._find_rows(get_id_keys(metadata)):
            return False
        if self._sheet.worksheet:
            return not self._sheet.worksheet.find_rows(metadata)
        return not authors.find_individual(self._roster, metadata)

    def _find_rows(self, keys: set[IdKey]) -> list[Person]:
        if rows := self._people.find_by_keys(keys):
            return rows
        linked_keys = {key for person in self._roster.find_student(keys) for key in person.keys}
        return self._people.find_by_keys(linked_keys)
