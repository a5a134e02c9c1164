"""Questions answered by choosing one option, or several."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from hatmatrix.checking.encoding import Encoded
from hatmatrix.checking.hints import Hint
from hatmatrix.checking.kinds.base import (
    Kind,
    MalformedAnswerError,
    PartComparison,
    create_form_error,
    read_python_value,
)


@dataclass(frozen=True)
class Choice(Kind):
    name = "choice"

    options: Sequence[str]

    def read_answer(self, answer: Encoded) -> str:
        if answer["type"] == "text":
            for option in self.options:
                if _normalize_option(answer["text"]) == _normalize_option(option):
                    return option
        raise create_form_error(
            answer, "one of " + ", ".join(f'"{option}"' for option in self.options)
        )

    def is_match(self, submitted: str, reference: str, alternatives: Sequence[str] = ()) -> bool:
        return submitted == reference

    def format_value(self, value: str) -> str:
        return value

    def diagnose_error(self, submitted: str, reference: str) -> Hint | None:
        return Hint(None, "What would have to hold for the option that you chose to be true?")


def _normalize_option(text: str) -> str:
    return text.strip().removeprefix("(").rstrip(").").casefold()


@dataclass(frozen=True)
class Choices(Kind):
    """Any number of the options. Each option that is rightly chosen or left out earns a share."""

    name = "choices"

    options: Sequence[str]
    option_hints: Mapping[str, Hint] = field(default_factory=dict)

    def get_form(self) -> dict[str, Any]:
        """Omit `option_hints`: the form is in the students' checks.json."""
        return {"kind": self.name, "options": self.options}

    def read_answer(self, answer: Encoded) -> frozenset[str]:
        options = {_normalize_option(option): option for option in self.options}
        value = read_python_value(answer)
        if isinstance(value, str):
            parts = re.split(r"[,;&]|\band\b", value)
            if all(len(option) == 1 for option in options):
                parts = re.findall(r"\w", "".join(parts))
            value = [value] if _normalize_option(value) in options else parts
        if isinstance(value, list | set):
            chosen = {_normalize_option(str(item)) for item in value} - {""}
            if chosen and chosen <= options.keys():
                return frozenset(options[option] for option in chosen)
        listed = ", ".join(f'"{option}"' for option in self.options)
        raise MalformedAnswerError(f"Give one or more of {listed}, in a list or in one string.")

    def is_match(self, submitted: Any, reference: Any, alternatives: Sequence[Any] = ()) -> bool:
        return bool(submitted == reference)

    def format_value(self, value: frozenset[str]) -> str:
        return ", ".join(option for option in self.options if option in value)

    def diagnose_error(self, submitted: Any, reference: Any) -> Hint | None:
        for option, hint in self.option_hints.items():
            if option in submitted ^ reference:
                return hint
        return Hint(None, "Did you judge each option on its own?")

    def compare_parts(self, submitted: frozenset[str], reference: frozenset[str]) -> PartComparison:
        option_count = len(self.options)
        right_count = option_count - len(submitted ^ reference)
        description = f"You judged {right_count} of the {option_count} options rightly."
        return PartComparison(right_count / option_count, description)
