"""The links, images and scripts that a built site's pages refer to."""

import posixpath
import re
from html import unescape
from pathlib import Path
from urllib.parse import unquote, urlsplit

from hatmatrix.site.files import index_files

# A parser would take longer over the whole site than Sphinx takes to rebuild one page.
TAG = re.compile(r"<[a-zA-Z][^<>]*=[^<>]*>")
ATTRIBUTE = re.compile(r"""\s(id|href|src|srcset)=(?:"([^"]*)"|'([^']*)')""")
ASSET_PATH = re.compile(r"_(?:images|downloads)/[^\"'\s]+")


def _read_attributes(path: Path) -> tuple[set[str], set[str]]:
    """Return the ids and the URLs of the page at `path`."""
    ids, urls = {""}, set[str]()
    tags = "".join(TAG.findall(path.read_text(encoding="utf-8")))
    for name, double_quoted, single_quoted in ATTRIBUTE.findall(tags):
        (ids if name == "id" else urls).add(unescape(double_quoted or single_quoted))
    return ids, urls


def find_broken_links(site: Path) -> list[str]:
    """Return an error for each URL that has no target. URLs of other sites are not fetched."""
    files = index_files(site, site)
    pages = {n: _read_attributes(p) for n, p in files.items() if re.fullmatch(r"book/.*\.html", n)}
    errors = []
    for name, (_, urls) in pages.items():
        for url in sorted(urls):
            parts = urlsplit(url)
            if parts.scheme or parts.netloc:
                continue
            path = posixpath.join(posixpath.dirname(name), unquote(parts.path))
            target = posixpath.normpath(path) if parts.path else name
            has_anchor = target not in pages or unquote(parts.fragment) in pages[target][0]
            if target not in files or not has_anchor:
                errors.append(f"{name.removesuffix('.html')}.md: the link to {url} leads nowhere.")
    return errors


def index_published_files(site: Path) -> dict[str, Path]:
    """Return the files of `site`, except assets that only earlier versions of a page used."""
    files = index_files(site, site)
    pages = (path.read_text(encoding="utf-8") for path in files.values() if path.suffix == ".html")
    used = {unquote(asset) for page in pages for asset in ASSET_PATH.findall(page)}
    return {
        name: path for name, path in files.items() if name in used or not ASSET_PATH.match(name)
    }
