"""Run this module to draw the guide's pictures again."""

import contextlib

from tests.test_docs import ROOT, blocks

PICTURES = ROOT / "docs" / "pictures"


def draw_into(folder):
    names = {}
    with contextlib.chdir(folder):
        for block in blocks(ROOT / "docs" / "guides" / "four-queens.md"):
            exec(block, names)


def test_the_pictures_are_what_the_guide_draws(tmp_path):
    draw_into(tmp_path)
    drawn = {path.name: path.read_text(encoding="utf-8") for path in tmp_path.iterdir()}
    assert len(drawn) == 4
    assert drawn == {name: (PICTURES / name).read_text(encoding="utf-8") for name in drawn}


if __name__ == "__main__":
    draw_into(PICTURES)
