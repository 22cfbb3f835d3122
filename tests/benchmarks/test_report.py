import re
from dataclasses import replace
from html import escape

import pytest
from markdown_it import MarkdownIt

from tests.facade.harness.test_results import ROW
from unanim.benchmarks.answers import judge
from unanim.benchmarks.report import outcomes, tables, text
from unanim.benchmarks.report.summary import summarize
from unanim.harness.results.rows import Question
from unanim.harness.verdict import RunStatus, Sense


def proof(instance, backend, seconds, **changes):
    changes = {"agrees": None, "improvements": (), **changes}
    return replace(ROW, instance=instance, backend=backend, total_s=seconds, **changes)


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


def stopped(instance, backend, status=RunStatus.UNKNOWN, **changes):
    return replace(time_out(instance, backend, None, **changes), status=status)


def marked(table):
    cells = (pair for row in table.rows for pair in zip(table.columns, row, strict=True))
    return [(column, cell) for column, cell in cells if isinstance(cell, tables.Best)]


def test_the_figures_of_a_family():
    (family,) = summarize(ROWS)
    score = family.score("native")
    assert (score.solved, score.instances, score.peak_mb) == (3, 5, 2000)
    assert score.par2_s == pytest.approx((1 + 2 + 120 + 0.04 + 120) / 5)
    assert score.speedup == pytest.approx((8 * 30 * 0.5 * 0.1) ** (1 / 4))
    assert (score.worst, score.worst_instance) == (0.5, "c")
    assert (score.as_good, score.unproven) == (1, 1)
    assert family.score("peer:x").as_good == 0
    table = tables.unproven_table([family])
    assert table.rows == [["shop (60 s)", "e", "min", "7", "9", "7"]]
    assert marked(table) == [("native", "7"), ("peer:y", "7")]


def test_the_reference_can_be_chosen():
    (family,) = summarize(ROWS, against=["peer:y"])
    assert family.score("native").speedup == pytest.approx((20 * 30 * 25) ** (1 / 3))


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


def test_one_back_ends_runs_under_different_limits_are_not_mixed():
    families = summarize([ROWS[0], replace(ROWS[0], time_limit=10)])
    assert [family.title for family in families] == ["shop (60 s)", "shop (10 s)"]


def test_back_ends_with_limits_of_their_own_compare_solutions_but_not_times():
    peer = {"time_limit": 120, "workers": 8}
    rows = [ROWS[0], replace(ROWS[1], **peer), time_out("e", "native", 11)]
    (family,) = summarize([*rows, time_out("e", "peer:x", 10, **peer)])
    assert family.score("native").speedup is None and not tables.pairwise_table([family]).rows
    assert [family.score(name).as_good for name in family.backends] == [0, 1]
    ((*_, backend, loss, _, winner, _),) = tables.loss_table([family]).rows
    assert (backend, loss) == ("native (60 s)", "worse by 10.00%")
    assert winner == "peer:x (120 s, 8 workers)"


def test_runs_are_counted_by_what_confirms_them():
    memory = stopped("a", "peer:y", RunStatus.OUT_OF_MEMORY, note="over 4096 MB")
    failed = stopped("c", "peer:x", RunStatus.ERROR)
    rows = [*ROWS[:2], memory, ROWS[3], ROWS[4], stopped("b", "peer:y"), failed]
    assert outcomes.headline(judge(rows, {})) == (
        "7 runs: 2 confirmed, 2 unconfirmed (1 without a proof), "
        "2 unanswered (1 out of memory, 1 timed out), 1 at fault."
    )
    (listed,) = outcomes.stopped_table(rows).rows
    assert listed == ["shop", "a", "peer:y", "0", "out of memory", "over 4096 MB"]
    assert outcomes.headline(judge(ROWS[:1], {})).startswith("1 run: 0 confirmed, 1 unconfirmed,")


def test_each_instance_has_its_answer_and_its_fastest_is_marked():
    counted = {"question": Question.COUNT, "count": 92, "objective": None, "bound": None}
    rows = [*ROWS, proof("f", "native", 1, status=RunStatus.FEASIBLE, **counted)]
    table = tables.instance_table(*summarize(judge(rows, {})))
    assert [cells[1:3] for cells in table.rows] == [
        ["optimum -1055", "confirmed"],
        ["optimum -1055", "unconfirmed"],
        ["optimum -1055", "unconfirmed"],
        ["optimum -1055", "confirmed"],
        ["best 7", "unconfirmed"],
        ["92 solutions", "unconfirmed"],
    ]
    assert [column for column, _ in marked(table)] == ["native", "native", "peer:x", "peer:x"]


def test_a_proof_by_only_some_seeds_is_no_plain_time():
    seeds = [proof("a", "native", 1), time_out("a", "native", seed=1)]
    table = tables.instance_table(*summarize([*seeds, proof("a", "peer:x", 50)]))
    assert table.rows[0][3] == "1 of 2 runs prove it, in 1.000 s"
    assert marked(table) == [("peer:x", "50.000 s")]


def test_no_back_end_is_measured_against_itself():
    (family,) = summarize(ROWS[3:6])
    assert [family.score(name).speedup for name in family.backends] == [
        pytest.approx(30),
        None,
        None,
    ]
    (family,) = summarize(ROWS[:3])
    assert family.score("peer:x").speedup == pytest.approx(1 / 8)
    (family,) = summarize([ROWS[0], proof("a", "cpsat", 4)])
    assert [family.score(name).speedup for name in family.backends] == pytest.approx([4, 1 / 4])
    assert summarize(ROWS[:1])[0].score("native").speedup is None


def test_a_pairwise_draw_under_a_large_speed_up_is_explained():
    rows = [proof("a", "native", 0.01), proof("a", "peer:x", 0.6)]
    shown = text.plain(rows, summarize(rows), with_answers=False)
    assert "60.0x" in shown and "50.0% (1 of 1 tied)" in shown and "whole seconds" in shown


def test_losses_are_listed_worst_first():
    lost = [stopped("f", "native"), time_out("f", "peer:x"), *ROWS]
    table = tables.loss_table(summarize(lost))
    assert [(cells[1], cells[3], cells[5]) for cells in table.rows] == [
        ("f", "no solution", "peer:x"),
        ("c", "worse by 100.00%", "peer:x"),
        ("d", "10.0x slower", "peer:x"),
    ]


def test_several_families_have_a_total():
    rows = [*ROWS[:2], *(replace(row, family="other") for row in ROWS[3:5])]
    shown = text.plain(rows, summarize(rows), with_answers=False)
    assert re.search(r"all families \(60 s\) +native +2/2 +\*1.500 +15.5x", shown)


def test_text_stays_text_in_markdown():
    name = "a|b *c* _d_ e_f `g` [h](i) <b>j</b> &amp; ~~k~~ \\ www.l.example"
    failed = stopped("z", "native", RunStatus.ERROR, note="no /home/me/m.mzn\nin a/b")
    rows = judge([*(replace(row, instance=name) for row in ROWS[:2]), failed], {})
    markdown = text.markdown(name, rows, summarize(rows))
    page = MarkdownIt().enable(["table", "strikethrough"]).render(markdown)
    assert f"<h1>{escape(name)}</h1>" in page and f"<td>{escape(name)}</td>" in page
    assert "<strong>1.000 s</strong>" in page and "<td>no m.mzn\\nin a/b</td>" in page
