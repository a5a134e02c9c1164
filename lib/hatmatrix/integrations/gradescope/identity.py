"""Comparing the ID typed into an exam with the submitter in submission_metadata.json."""

import json
from pathlib import Path
from typing import Literal

from hatmatrix.checking.sample import normalise_id

type IdentityMatch = Literal["match", "mismatch", "unknown"]


def match_identity(typed_id: str, metadata_path: Path) -> IdentityMatch:
    """`unknown`: it is no submitter's email or username, and the roster lacks a student ID."""
    users = json.loads(metadata_path.read_bytes()).get("users") or []
    for user in users:
        email = user.get("email") or ""
        for known in map(normalise_id, (user.get("sid"), email, email.partition("@")[0])):
            if known and known.lstrip("0") == typed_id.lstrip("0"):
                return "match"
    return "mismatch" if users and all(user.get("sid") for user in users) else "unknown"
