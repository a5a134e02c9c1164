"""Keys, kinds of question, and the comparison that the self-check and the grader share.

`capture` encodes a student's variable as JSON (`encoding`). A `Question` scores it with its kind
(`kinds`) and recognises known mistakes (`mistakes`, worded in `hints`). Instructors declare
questions in a `key.Key`; students call `check`, which reads checks.json (`checks_file`).
"""

lazy from hatmatrix.checking.self_check import check

__all__ = ["check"]
