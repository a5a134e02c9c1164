"""The course's settings. docs/instructors.md lists them."""

from hatmatrix.course import install

c = get_config()  # noqa: F821
install(c)
