"""Build the site in _build/html/."""

from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path

from hatmatrix.commands.arguments import add_flag
from hatmatrix.commands.output import format_relative_path
lazy from hatmatrix.site.builder import build_site
lazy from hatmatrix.site.pdf import write_pdf
lazy from hatmatrix.site.preview import preview_page
lazy from hatmatrix.site.server import serve_site
lazy from hatmatrix.site.solutions import write_solutions


def add_arguments(parser: ArgumentParser) -> None:
    add_flag(parser, "--serve", "then serve it on this machine, and rebuild and reload on save")
    add_flag(parser, "--pdf", "also print it as one PDF (needs Chromium or Chrome)")
    add_flag(parser, "--solutions", "also write the problems' solutions to _build/solutions/")
    parser.add_argument(
        "--page", metavar="FILE", type=Path, help="instead, check one page with its deck"
    )
    add_flag(parser, "--no-browser", "with --page, skip the screenshots and the layout checks")
    add_flag(parser, "--dark", "with --page, take the screenshots in the dark theme")


def run_command(args: Namespace) -> int:
    root = args.course.resolve()
    if args.page:
        preview = preview_page(root, args.page, not args.no_browser, args.dark)
        print(
            *map(format_relative_path, preview.paths), *preview.errors or ["No errors."], sep="\n"
        )
        return 1 if preview.errors else 0
    site_directory = build_site(root)
    print(f"Site: {format_relative_path(site_directory / 'index.html')}")
    if args.pdf:
        print(f"PDF:  {format_relative_path(write_pdf(site_directory))}")
    for path in write_solutions(root, site_directory.parent) if args.solutions else []:
        print(f"Solutions: {format_relative_path(path)}")
    if args.serve:
        serve_site(root, site_directory, partial(print, flush=True))
    return 0
