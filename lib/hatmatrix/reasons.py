"""State as data: why work is held, needs review or was repaired, as a code with parameters.

Each package lists its codes in its `reason_codes` module. `reports.messages` words them.
"""

import json
from enum import StrEnum
from typing import Any

import msgspec


class Reason(msgspec.Struct, frozen=True):
    """Stored as {"code": ..., "parameters": ...}. A nested reason is a dict of that form."""

    code: str = msgspec.field(name="code")
    parameters: dict[str, Any] = msgspec.field(name="parameters", default_factory=dict)

    def __hash__(self) -> int:
        return hash((self.code, json.dumps(self.parameters, sort_keys=True)))


class ReasonCode(StrEnum):
    """The base of each package's codes. Values are stored, so one must never be renamed."""

    def __call__(self, **parameters: Any) -> Reason:
        """Create a reason with this code. `parameters` are JSON values, or other reasons."""
        plain = json.loads(json.dumps(parameters, default=msgspec.structs.asdict))
        return Reason(self.value, plain)


class StoredCode(ReasonCode):
    SENTENCE = "sentence"  # format version 1 stored wording, which is the parameter `text`
