"""Control characters in names reach no picture or page."""

from xml.etree import ElementTree

import pandas as pd
import pytest

import unanim as cp

NAME = "_<b>$\\frac{$\x1b\udcff"


def is_well_formed(path):
    return ElementTree.parse(path).getroot().tag.endswith("svg")


def test_a_chart_and_a_map_are_well_formed(tmp_path):
    pytest.importorskip("matplotlib")
    m = cp.Model()
    plan = cp.Schedule(m, 9)
    plan.task(NAME, 2, on=[plan.resource(NAME), plan.resource(NAME * 2, 2)], job=NAME)
    places = [NAME, "yard"]
    fleet = cp.Fleet(m, pd.DataFrame(1, places, places), [NAME], depot="yard")
    result = m.solve()
    plan.plot(result, tmp_path / "plan.svg")
    fleet.plot(result, tmp_path / "map.svg")
    assert is_well_formed(tmp_path / "plan.svg") and is_well_formed(tmp_path / "map.svg")


def test_pages_hold_only_printable_text():
    m = cp.Model()
    m.bool_vars({NAME: [NAME]}, name=NAME)
    for page in (m.solve()._repr_html_(), m.trace(title=NAME).to_html()):
        assert "<b>$" not in page and "\x1b" not in page and "\udcff" not in page
