"""Every link in the manual leads somewhere, and every page can be reached from its index."""

import re
from pathlib import Path

from support.cli import REPOSITORY

INDEX = REPOSITORY / "docs/index.md"
PAGES = sorted([*REPOSITORY.glob("*.md"), *REPOSITORY.glob("docs/**/*.md")])


def prose(page: Path) -> str:
    return re.sub(r"(?ms)^ *```.*?^ *```", "", page.read_text(encoding="utf-8"))


def links(page: Path) -> list[tuple[Path, str]]:
    """The file and the anchor of each link inside the repository."""
    targets = re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose(page)))
    parts = (target.partition("#") for target in targets if "://" not in target)
    return [((page.parent / name).resolve() if name else page, anchor) for name, _, anchor in parts]


def anchors(page: Path) -> set[str]:
    """As GitHub makes them."""
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_no_link_is_dead():
    dead = [
        f"{page.relative_to(REPOSITORY)}: {file.name}#{anchor}"
        for page in PAGES
        for file, anchor in links(page)
        if not file.exists() or (anchor and anchor not in anchors(file))
    ]
    assert dead == []


def test_the_index_reaches_every_page():
    reached = [INDEX]
    for page in reached:
        reached += {file for file, _ in links(page) if file in PAGES} - set(reached)
    assert [page for page in PAGES if page.is_relative_to(INDEX.parent) and page not in reached] == []


def test_the_pages_that_the_source_names_exist():
    sources = [
        file
        for folder in ("opsbuild", "templates", "ci")
        for file in (REPOSITORY / folder).rglob("*")
        if file.suffix in (".py", ".h", ".cpp", ".cmake", ".j2", ".sh", ".yml")
    ]
    named = {name for file in sources for name in re.findall(rb"\bdocs/[\w/.-]+\.md", file.read_bytes())}
    assert named
    assert [name for name in named if not (REPOSITORY / name.decode()).is_file()] == []


def test_the_files_that_the_manual_names_exist():
    """Those under the repository's own folders. `tests/` and `ops/` also stand for a user's."""
    pattern = r"`((?:ci|opsbuild|templates|tests/(?!ut/)\w+)/[\w./-]*)[` ]"
    named = [(page, name) for page in PAGES for name in re.findall(pattern, prose(page))]
    gone = [f"{page.name}: {name}" for page, name in named if not (REPOSITORY / name).exists()]
    assert [each for each in gone if not each.startswith("CHANGELOG")] == []
