"""What the manual's prose and tables mention must exist."""

import re

import pytest

import unanim as cp
from tests.test_docs import PAGES, ROOT

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@each_page
def test_the_names_exist(page):
    text = page.read_text(encoding="utf-8")
    assert set(re.findall(r"`cp\.(\w+)", text)) <= set(cp.__all__)
    methods = {*dir(cp.Model), *dir(cp.MiniZincModel)}
    assert set(re.findall(r"`m\.(\w+)\(", text)) <= methods


@each_page
def test_the_source_paths_exist(page):
    folders = "facade|native|backends|models|benchmarks|cli|tests"
    for path in re.findall(rf"`((?:{folders})/[\w./]*)`", page.read_text(encoding="utf-8")):
        assert (ROOT / path).exists(), path


def anchors(page):
    titles = re.findall(r"(?m)^#+ (.*)", page.read_text(encoding="utf-8"))
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@each_page
def test_the_links_lead_somewhere(page):
    prose = re.sub(r"(?s)```.*?```|`[^`]*`", "", page.read_text(encoding="utf-8"))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"
