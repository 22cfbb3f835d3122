"""Draws the manual's pictures again: `python -m tests.manual.pictures`."""

import contextlib
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.test_docs import PAGES, ROOT, blocks

PICTURES = ROOT / "docs" / "pictures"
DRAWING_PAGES = {"four-queens.md", "workshop.md", "deliveries.md"}


def run_page(page, folder):
    names = {}
    with contextlib.chdir(folder):
        for block in blocks(page):
            exec(block, names)


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        for page in [PAGES[0], *(page for page in PAGES if page.name in DRAWING_PAGES)]:
            run_page(page, folder)
        for path in Path(folder).iterdir():
            if path.suffix in (".png", ".svg"):
                shutil.copy(path, PICTURES)
