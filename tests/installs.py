"""What a student's install brings with it."""

from importlib.metadata import distribution

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name


def list_base_distributions(*others):
    found, pending = {}, ["hatmatrix", *others]
    while pending:
        name = canonicalize_name(pending.pop())
        if name not in found:
            found[name] = distribution(name)
            needs = map(Requirement, found[name].requires or [])
            pending += [n.name for n in needs if not n.marker or n.marker.evaluate({"extra": ""})]
    return list(found.values())
