"""Rendering the app's own templates."""

from pathlib import Path
from typing import Any

from hatmatrix.reports.templating import create_environment

DIRECTORY = Path(__file__).parent


def render_page(template: str, **values: Any) -> str:
    return create_environment(DIRECTORY / "templates").get_template(template).render(values)
