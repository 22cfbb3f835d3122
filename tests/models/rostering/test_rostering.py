from dataclasses import replace
from functools import cache

import pytest

import unanim as cp
from tests.models.rostering import cases
from tests.models.rostering.cases import SAMPLE
from unanim.benchmarks import peers
from unanim.models import find, rostering
from unanim.models.formats import rosters
from unanim.models.formats.text import Text


def parsed(text):
    return rosters.parse(Text("ward.txt", text))


WARDS = [
    rostering.from_records(parsed(SAMPLE)),
    rostering.make(),
    rostering.make(nurses=2, days=5, shifts=2, seed=3),
    rostering.make(nurses=1, days=1),
]


@cache
def optimum(ward):
    return cases.optimum(ward)


@pytest.mark.parametrize("ward", WARDS)
def test_the_optimum_matches_brute_force(each_backend, ward):
    built = ward.build()
    result = built.model.solve(each_backend)
    assert result.status == ("optimal" if built.model.objective is not None else "feasible")
    assert cases.checked_penalty(ward, result[built.outputs["work"]]) == optimum(ward)
    assert built.display(result).startswith(f"penalty {optimum(ward)}\n")


@pytest.mark.parametrize("ward", WARDS)
def test_the_peer_agrees(ward):
    outcome = peers.run("peer:cpsat", "rostering", ward)
    assert outcome.objective == cases.checked_penalty(ward, outcome.solution) == optimum(ward)


@pytest.mark.parametrize("seed", range(3))
def test_a_nurse_has_just_the_legal_rows(seed):
    ward = rostering.make(nurses=1, days=9, seed=seed)
    assert ward.build().model.count(backend="native") == len(cases.legal_rows(ward, "N1")) > 0


def test_the_order_of_the_tables_does_not_matter():
    ward = WARDS[0]
    tables = {name: table[::-1] for name, table in vars(ward).items() if hasattr(table, "iloc")}
    for name, table in tables.items():
        assert replace(ward, **{name: table}).build().model.solve().objective == optimum(ward)


def test_the_display_picture_and_values_show_the_same_roster():
    built = WARDS[0].build()
    result = built.model.solve("native")
    rows = built.values(result)["work"]
    lines = built.display(result).splitlines()
    assert lines[2].split() == ["Ann", *(shift or "." for shift in rows["Ann"])]
    written = {text.get_position(): text.get_text() for text in built.plot(result).axes[0].texts}
    assert [written.get((day, 1)) for day in range(7)] == rows["Bob"]


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace(",", ";"),
        lambda text: text.replace(",", "\t").replace("|", " | "),
        lambda text: "Ward 7\n" + text.replace("SECTION_COVER", "section_cover,,,"),
    ],
)
def test_other_spellings_read_alike(change):
    assert parsed(change(SAMPLE)) == parsed(SAMPLE)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("L,600,E", "L,600,N", "line 7: there is no shift named 'N'"),
        ("L,600,E", "E,600,", "line 7: a second shift named 'E'"),
        ("Bob,0,4", "Bob,0,7", "line 15: a day must be from 0 to 6"),
        ("Bob,3,E,2", "Rob,3,E,2", "line 19: there is no employee named 'Rob'"),
        ("4,1,2,0", "4,1,2", "line 11: expected a name, limits"),
        ("E=3|L=7", "E=3|E=7", "a second limit"),
        ("6,L,", "6,E,", "a second cover for day 6"),
        ("6,L,1,16,2\n", "", "the cover lacks day 6, shift 'L'"),
        ("SECTION_COVER", "SECTION_KOVER", "the unknown section"),
        ("SECTION_HORIZON\n7", "", "ends without SECTION_HORIZON"),
    ],
)
def test_a_fault_in_a_file_is_named(old, new, message):
    assert old in SAMPLE
    with pytest.raises(cp.ModelError, match=message):
        parsed(SAMPLE.replace(old, new))


def test_parameters_size_the_ward():
    (ward,) = find("rostering").instances({"nurses": "4", "days": "10", "shifts": "2"})
    assert ward.build().outputs["work"].shape == (4, 10, 2)
