"""Runs every Python block of the manual. The blocks of one page share their names."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```python\n(.*?)^```$", re.DOTALL | re.MULTILINE)


def blocks(page):
    """Each block, moved down to its line in the page so that tracebacks point there."""
    text = page.read_text(encoding="utf-8")
    return ["\n" * text.count("\n", 0, found.start(1)) + found[1] for found in BLOCK.finditer(text)]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page)], ids=lambda page: page.name
)
def test_the_page_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for block in blocks(page):
        exec(compile(block, str(page), "exec"), names)


def test_every_python_block_is_found():
    for page in PAGES:
        assert len(blocks(page)) == page.read_text(encoding="utf-8").count("```python\n"), page


def test_links_from_the_readme_lead_to_every_page():
    reached = [PAGES[0].resolve()]
    for page in reached:
        text = BLOCK.sub("", page.read_text(encoding="utf-8"))
        links = re.findall(r"\]\((?!https?:)([^)#\s]+\.md)[)#]", text)
        reached += {(page.parent / link).resolve() for link in links} - set(reached)
    assert {page.resolve() for page in PAGES} <= set(reached)
