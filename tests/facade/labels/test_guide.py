import pandas as pd
import pytest

from tests.test_docs import ROOT, blocks

FILES, MODEL, *_ = blocks(ROOT / "docs" / "guides" / "roster.md")


def test_the_model_is_short():
    assert len(MODEL.strip().splitlines()) <= 25


@pytest.mark.parametrize("seed", range(4))
def test_the_order_of_rows_and_columns_does_not_matter(seed, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(FILES, {})
    for path in tmp_path.glob("*.csv"):
        table = pd.read_csv(path).sample(frac=1, random_state=seed)
        table.sample(frac=1, axis=1, random_state=seed).to_csv(path, index=False)
    names = {}
    exec(MODEL, names)
    result, staff = names["r"], names["staff"]
    assert (result.status, result.objective) == ("optimal", 4)
    shifts = result[names["work"]].groupby("nurse").sum().reindex(staff.index)
    assert shifts.between(staff["least"], staff["most"]).all()
