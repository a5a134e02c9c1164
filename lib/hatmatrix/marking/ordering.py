"""The order in which answers come up, and which of them each marker is given next."""

import time
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

import numpy as np
lazy from scipy.cluster.hierarchy import leaves_list, linkage
lazy from scipy.spatial.distance import squareform
lazy from sklearn.feature_extraction.text import TfidfVectorizer

from hatmatrix.gradebook.record import CellRecord

LEASE_SECONDS = 600  # an answer left open this long is offered to other markers again
MAX_CLUSTERED = 5000  # clustering takes quadratic memory, so more texts are sorted alphabetically


def order_by_similarity(texts: Sequence[str]) -> list[int]:
    """Return the indexes of `texts` in the leaf order of a clustering by TF-IDF cosine distance."""
    if not 2 < len(texts) <= MAX_CLUSTERED or not any(map(str.strip, texts)):
        return sorted(range(len(texts)), key=texts.__getitem__)
    vectorizer = TfidfVectorizer(token_pattern=r"\w+|\S", sublinear_tf=True, dtype=np.float32)
    vectors = vectorizer.fit_transform(texts)
    distances = 1 - (vectors @ vectors.T).toarray()
    condensed = squareform(distances, checks=False).clip(0)
    return leaves_list(linkage(condensed, "average")).tolist()


class AnswerOrder:
    """The answers to one question, as groups of students whose answers are identical."""

    def __init__(self, cells: Mapping[str, CellRecord]) -> None:
        """`cells` has each student's record of the question."""
        groups = defaultdict(list)
        for student, cell in cells.items():
            is_shared = cell.group_digest and not cell.review_reason
            groups[cell.group_digest if is_shared else student].append(student)
        unordered = list(groups.values())
        texts = [_get_text(cells[group[0]]) for group in unordered]
        self.groups = [unordered[index] for index in order_by_similarity(texts)]
        self.indexes = {s: index for index, group in enumerate(self.groups) for s in group}

    def get_group(self, student: str) -> list[str]:
        return self.groups[self.indexes[student]] if student in self.indexes else [student]

    def find_neighbor(self, student: str, step: int) -> str:
        return self.groups[(self.indexes.get(student, 0) + step) % len(self.groups)][0]

    def find_next(
        self, student: str | None, pending: Collection[str], excluded: Collection[str]
    ) -> str | None:
        """Return the first of `pending` after `student` that shares no group with `excluded`."""
        start = self.indexes.get(student or "", -1) + 1
        skipped = {self.indexes.get(each) for each in excluded}
        for offset in range(len(self.groups)):
            if (index := (start + offset) % len(self.groups)) not in skipped:
                for member in self.groups[index]:
                    if member in pending and member != student:
                        return member
        return None


class Leases:
    """The answer that each browser tab has open."""

    def __init__(self) -> None:
        self._by_client: dict[str, tuple[object, str, str, float]] = {}

    def take(self, client: str, question_key: object, student: str, marker: str) -> None:
        self._by_client[client] = question_key, student, marker, time.monotonic() + LEASE_SECONDS

    def release(self, client: str) -> None:
        self._by_client.pop(client, None)

    def list_others(self, client: str, question_key: object) -> dict[str, str]:
        """Return the marker of each student whose answer another tab has open."""
        return {
            student: marker
            for other, (key, student, marker, expiry) in self._by_client.items()
            if other != client and key == question_key and expiry > time.monotonic()
        }


def _get_text(cell: CellRecord) -> str:
    """An automatic question's answers are alike if they have the same verdict."""
    verdict = cell.verdict
    return cell.excerpt if cell.written else f"{cell.auto} {verdict.message if verdict else ''}"
