from dataclasses import replace

import pytest

from tests.facade.harness.test_results import ROW
from unanim.benchmarks.answers import judge
from unanim.benchmarks.report.summary import summarize
from unanim.benchmarks.report.tables import unproven_table
from unanim.harness.verdict import RunStatus, Sense


def proof(instance, backend, seconds, **changes):
    return replace(ROW, instance=instance, backend=backend, total_s=seconds, agrees=None, **changes)


def time_out(instance, backend, objective=0, **changes):
    status = RunStatus.FEASIBLE
    return proof(instance, backend, 60.3, status=status, objective=objective, bound=None, **changes)


ROWS = [
    *(proof("a", "native", 1), proof("a", "peer:x", 8), proof("a", "peer:y", 20)),
    *(proof("b", "native", 2, peak_mb=2000), time_out("b", "peer:x"), time_out("b", "peer:y")),
    *(time_out("c", "native"), proof("c", "peer:x", 30), time_out("c", "peer:y")),
    *(proof("d", "native", 0.04), proof("d", "peer:x", 0.004), proof("d", "peer:y", 1)),
    *(time_out("e", "native", 7), time_out("e", "peer:x", 9), time_out("e", "peer:y", 7)),
]


def test_the_figures_of_a_family():
    (family,) = summarize(ROWS)
    score = family.score("native")
    assert (score.solved, score.instances, score.peak_mb) == (3, 5, 2000)
    assert score.par2_s == pytest.approx((1 + 2 + 120 + 0.04 + 120) / 5)
    assert score.speedup == pytest.approx((8 * 30 * 0.5 * 0.1) ** (1 / 4))
    assert (score.worst, score.worst_instance) == (0.5, "c")
    assert (score.as_good, score.unproven) == (1, 1)
    assert family.score("peer:x").as_good == 0
    assert unproven_table([family]).rows == [["shop (60 s)", "e", "7", "9", "7", "native, peer:y"]]


def test_the_reference_can_be_chosen():
    (family,) = summarize(ROWS, against=["peer:y"])
    assert family.score("native").speedup == pytest.approx((20 * 30 * 1 * 25) ** (1 / 4))


def test_better_follows_the_sense():
    (family,) = summarize([replace(row, sense=Sense.MAXIMIZE) for row in ROWS[-3:]])
    assert [family.score(name).as_good for name in family.backends] == [0, 1, 0]


def test_a_wrong_or_late_answer_is_not_solved():
    rows = [proof("a", "wrong", 1, objective=0, bound=0), proof("a", "late", 61), ROWS[1]]
    (family,) = summarize(judge(rows, {}))
    assert [family.score(name).solved for name in family.backends] == [0, 0, 1]


@pytest.mark.parametrize("status", [RunStatus.UNSUPPORTED, RunStatus.ERROR])
def test_a_peer_that_did_not_compete_is_not_beaten(status):
    absent = proof("a", "peer:x", 0, status=status, objective=None, bound=None)
    (family,) = summarize(judge([ROWS[0], absent], {}))
    assert family.score("native").speedup is None


def test_seeds_are_averaged_and_do_not_confirm_each_other():
    seeds = judge([proof("a", "native", 1), proof("a", "native", 3, seed=1)], {})
    assert [row.agrees for row in seeds] == [None, None]
    (family,) = summarize([*seeds, ROWS[1]])
    assert family.score("native").speedup == pytest.approx(4)


def test_different_limits_are_not_mixed():
    families = summarize([ROWS[0], replace(ROWS[1], time_limit=10)])
    assert [family.title for family in families] == ["shop (60 s)", "shop (10 s)"]
