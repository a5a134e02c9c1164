"""Rewriting the pages that refer to a changed page, which Sphinx's incremental build omits."""

from typing import Any

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx

from hatmatrix.storage import compute_digest


def record_references(app: Sphinx, doctree: nodes.document) -> None:
    targets = {str(node["reftarget"]).lower() for node in doctree.findall(addnodes.pending_xref)}
    vars(app.env).setdefault("reference_targets", {})[app.env.docname] = targets


def find_stale_pages(_app: Sphinx, env: Any) -> list[str]:
    """Return the pages that show a label, number or title that this build has changed."""
    previous, env.exports = getattr(env, "exports", {}), _describe_targets(env)
    changed = {t for t in previous | env.exports if previous.get(t) != env.exports.get(t)}
    if "" in changed:
        return list(env.found_docs)
    return [page for page, targets in env.reference_targets.items() if targets & changed]


def _describe_targets(env: Any) -> dict[str, str]:
    """Map each target to a digest of how references show it. "" is the sidebar of every page."""
    standard = env.domaindata["std"]
    anchors = {page.lower(): (page, "") for page in env.found_docs} | standard["anonlabels"]
    anchors |= {name.lower(): anchor for (_, name), anchor in standard["objects"].items()}
    for label, (page, _) in env.domaindata["math"]["objects"].items():
        anchors[label.lower()] = page, nodes.make_id(f"equation-{label}")
    targets = {"": compute_digest({page: env.titles[page].astext() for page in sorted(env.titles)})}
    for target, (page, anchor) in anchors.items():
        numbers = [kind.get(anchor) for kind in env.toc_fignumbers.get(page, {}).values()]
        sections = env.toc_secnumbers.get(page)
        targets[target] = repr((page, anchor, standard["labels"].get(target), numbers, sections))
    return targets


def setup(app: Sphinx) -> None:
    app.connect("doctree-read", record_references)
    app.connect("env-get-updated", find_stale_pages, priority=900)
