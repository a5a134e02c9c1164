"""The JSON requests that the pages' scripts make."""

from typing import Annotated, Any, Literal

import msgspec

from hatmatrix.errors import CourseError
from hatmatrix.gradebook.manual import values
from hatmatrix.gradebook.manual.events import Target
from hatmatrix.marking.answer import read_marks, render_notebook, render_work
from hatmatrix.marking.handlers import Handler
from hatmatrix.marking.history import describe_value
from hatmatrix.marking.saving import Editor, StaleEditError
from hatmatrix.marking.session import QuestionKey

type BatchId = Annotated[str, msgspec.Meta(min_length=1, max_length=64)]
FIELD_PATTERN = r"^(score|comment|decision|(item|snippet):\w{1,40})$"


class AnswerRequest(msgspec.Struct):
    assignment: str
    notebook: str
    question: str
    client: str  # identifies the browser tab
    action: Literal["open", "refresh", "unmarked", "next", "previous", "find", "notebook", "leave"]
    student: str = ""  # a handle, or for "find" a part of a name or an id


class Edit(msgspec.Struct):
    notebook: str
    question: str
    student: str  # a handle, or empty for a field that the class shares
    field: Annotated[str, msgspec.Meta(pattern=FIELD_PATTERN)]
    version: str
    value: Any = None
    event: str | None = None  # in place of a value: the side of a merge conflict to keep
    include_identical: bool = False


class SaveRequest(msgspec.Struct):
    assignment: str
    batch: BatchId  # a retry has the same one, and so is applied once
    edits: list[Edit]


class UndoRequest(msgspec.Struct):
    assignment: str
    batch: BatchId
    batches: list[BatchId]  # the actions to undo, newest first


class AnswerApi(Handler):
    def post(self) -> None:
        request = msgspec.json.decode(self.request.body, type=AnswerRequest)
        session, key = self.session, (request.assignment, request.notebook, request.question)
        if request.action == "leave":
            session.leases.release(request.client)
            return
        question, order = session.get_question(key)
        pending, others = session.list_pending(key), session.leases.list_others(request.client, key)
        pending_count = len(pending & order.indexes.keys())
        student = self._select_student(request, key, pending, others)
        if student is None:
            self.write_json({"student": None, "pending_count": pending_count})
            return
        if request.action == "notebook":
            self.write_json({"html": render_notebook(question, student)})
            return

        session.leases.take(request.client, key, student, self.marker)
        with self.edit_marks(request.assignment) as editor:
            editor.store.import_external_changes(student)
            graded = editor.store.read_cell(Target(*key[1:], student, values.SCORE))
            if graded is None:
                raise CourseError("This student has no graded answer to the question.")
            answer = read_marks(question, editor, student, graded)
            answer["answer_digest"] = graded.cell.answer_digest
            if request.action != "refresh":
                answer |= render_work(question, student, graded)
                name = session.submissions[request.assignment].get_name(student)
                answer["name"] = f"{name} ({student})" if name not in ("", student) else student
        group = order.get_group(student)
        self.write_json(
            answer
            | {
                "student": session.get_handle(student),
                "identical_count": len(group) - 1,
                "other_markers": sorted({others[each] for each in group if each in others}),
                "pending_count": pending_count,
                "answer_count": len(order.indexes),
            }
        )

    def _select_student(
        self, request: AnswerRequest, key: QuestionKey, pending: set[str], others: dict[str, str]
    ) -> str | None:
        order = self.session.get_question(key)[1]
        if request.action == "find":
            return self._find_by_name(request, list(order.indexes))
        student = request.student and self.session.find_student(key[0], request.student)
        if request.action == "unmarked" or not student:
            selected = order.find_next(student, pending, others)
            return selected or (None if student else order.groups[0][0])
        step = {"next": 1, "previous": -1}.get(request.action)
        return order.find_neighbor(student, step) if step else student

    def _find_by_name(self, request: AnswerRequest, students: list[str]) -> str:
        text = request.student.strip().casefold()
        get_name = self.session.submissions[request.assignment].get_name
        matches = [s for s in students if s.casefold() == text]
        matches = matches or [s for s in students if text in f"{get_name(s)} {s}".casefold()]
        if len(matches) != 1:
            raise CourseError(f"{len(matches)} students match {request.student!r}. Give an id.")
        return matches[0]


class SaveApi(Handler):
    """Saves each edit unless it is stale, and replies with each field's version or conflict."""

    def post(self) -> None:
        request = msgspec.json.decode(self.request.body, type=SaveRequest)
        targets = [self._resolve_target(request.assignment, edit) for edit in request.edits]
        with self.edit_marks(request.assignment, request.batch) as editor:
            saved = {event.target for event in editor.store.log.read_events(batch=request.batch)}
            results = [
                _save_edit(editor, edit, target, twins, is_retry=target in saved)
                for edit, (target, twins) in zip(request.edits, targets, strict=True)
            ]
        self.write_json({"results": results})

    def _resolve_target(self, assignment_id: str, edit: Edit) -> tuple[Target, list[str]]:
        """Return the field that `edit` changes, and the students whose answer is identical."""
        is_shared = edit.field.startswith((values.ITEM_PREFIX, values.SNIPPET_PREFIX))
        student = "" if is_shared else self.session.find_student(assignment_id, edit.student)
        name, twins = edit.question, []
        if edit.event is None and (edit.field == values.COMMENT or edit.include_identical):
            question, order = self.session.get_question((assignment_id, edit.notebook, name))
            name = (question.comment_cell or name) if edit.field == values.COMMENT else name
            twins = order.get_group(student) if edit.include_identical and student else []
        return Target(edit.notebook, name, student, edit.field), twins


class UndoApi(Handler):
    def post(self) -> None:
        request = msgspec.json.decode(self.request.body, type=UndoRequest)
        with self.edit_marks(request.assignment, request.batch) as editor:
            undone = [event for batch in request.batches for event in editor.undo_batch(batch)]
            if not undone:
                raise CourseError("That has been changed since, so it was not undone.")
        student = undone[0].target.student
        self.write_json({"student": student and self.session.get_handle(student)})


def _save_edit(
    editor: Editor, edit: Edit, target: Target, twins: list[str], is_retry: bool
) -> dict[str, Any]:
    try:
        if is_retry:
            if editor.store.log.read_field(target)[0].batch != editor.batch:
                return {"version": edit.version}  # saved, and since replaced: the page is stale
        elif edit.event:
            editor.choose_event(target, edit.event, edit.version)
        else:
            editor.save_edit(target, edit.value, edit.version, twins)
    except StaleEditError:
        heads = editor.store.log.read_field(target)
        text = describe_value(editor.store, heads[0]) if heads else "nothing"
        conflict = {"marker": heads[0].marker if heads else "", "text": text}
        return {"version": editor.compute_version(target), "conflict": conflict}
    return {"version": editor.compute_version(target)}
