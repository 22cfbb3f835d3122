"""The page of a report, in headless Chromium."""

from dataclasses import replace

from tests.benchmarks.test_report import ROWS, proof, stopped, time_out
from unanim.benchmarks.answers import judge
from unanim.benchmarks.report.page import page
from unanim.benchmarks.report.summary import summarize
from unanim.harness.results.improvements import Improvement
from unanim.harness.verdict import RunStatus

NAME = "</svg><img src=x>$a_$ \u65e5"


def report(rows):
    rows = judge(rows, {})
    return page(NAME, rows, summarize(rows))


def test_points_are_named_the_fastest_are_marked_and_text_stays_text(view):
    rows = [replace(row, family=NAME, instance=row.instance.replace("d", NAME)) for row in ROWS]
    rows[2] = stopped("a", "peer:y", RunStatus.OUT_OF_MEMORY, family=NAME)
    shown = view(report(rows), width=400)
    assert "1 unanswered (1 out of memory)" in shown.find("#headline").text
    assert shown.texts("h1") == [NAME] and not shown.texts("img") and not shown.overflows("html")
    assert {"a", "b", "c", NAME} < set(shown.texts(".scatter text"))
    assert f"{NAME}: native 0.040 s; peer:x 0.0040 s" in shown.texts(".scatter use title")
    assert "instances proven, of 5" in shown.texts(".cactus text")
    assert shown.texts("#answers mark") == ["1.000 s", "2.000 s", "30.000 s", "0.0040 s"]
    assert "Losses" in shown.texts("h2") and "as in a file of format 1" in shown.find("body").text


def test_without_peers_a_scatter_plot_has_two_back_ends(view):
    shown = view(report([ROWS[0], proof("a", "cpsat", 4)]))
    axes = [text for text in shown.texts(".scatter text") if "seconds" in text]
    assert axes == ["cpsat, seconds", "native, seconds"]
    assert not view(report(ROWS[:1])).texts(".scatter")


def test_objectives_are_plotted_against_time(view):
    def run(backend, *points, **limits):
        improvements = tuple(map(Improvement._make, points))
        return time_out("e", backend, points[-1][1], improvements=improvements, **limits)

    rows = [run("native", (0, 90), (2, 50)), run("peer:x", (4, 70), (5, 60), (9, 55), workers=8)]
    shown = view(page("plans", rows, summarize(rows)))
    assert shown.texts(".history .key span") == [
        "\u25cf native (60 s): 50 unproven",
        "\u25a0 peer:x (60 s, 8 workers): 55 unproven",
    ]
    ours, theirs = shown.each(".history path[style*='stroke-width: 1.3']", "e.getBBox()")
    assert ours["x"] < theirs["x"] and round(ours["height"] / theirs["height"], 2) == round(
        40 / 15, 2
    )
