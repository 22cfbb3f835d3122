from tests.manual.pictures import PICTURES, run_page
from tests.test_docs import ROOT


def test_the_search_trees_are_what_the_guide_draws(tmp_path):
    run_page(ROOT / "docs" / "guides" / "four-queens.md", tmp_path)
    drawn = {path.name: path.read_text(encoding="utf-8") for path in tmp_path.iterdir()}
    assert len(drawn) == 4
    assert drawn == {name: (PICTURES / name).read_text(encoding="utf-8") for name in drawn}
