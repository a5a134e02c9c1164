"""The workflow that publishes the site."""

import shutil
import subprocess

import pytest
import yaml
from tests.site.outline import ROOT

WORKFLOW = ROOT / ".github/workflows/pages.yml"


def test_only_the_built_site_is_uploaded():
    jobs = yaml.safe_load(WORKFLOW.read_text())["jobs"].values()
    uploads = [step for job in jobs for step in job["steps"] if "upload" in step.get("uses", "")]
    assert [step["with"]["path"] for step in uploads] == ["_build/html"]


def test_actionlint_finds_nothing():
    if shutil.which("actionlint") is None:
        pytest.skip("actionlint is not on PATH: install it to check the workflow")
    run = subprocess.run(["actionlint", WORKFLOW], capture_output=True, text=True, check=False)
    assert (run.returncode, run.stdout) == (0, "")
