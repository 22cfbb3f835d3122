import pandas as pd
import pytest

import unanim as cp


@pytest.fixture
def solved():
    model = cp.Model()
    plan = cp.Schedule(model, 30)
    outages = pd.DataFrame({"End": [5], "Start": [4]})
    saw = plan.resource("saw", setup=2, initial="pine", unavailable=outages)
    plan.resource("laser")
    plan.resource("crew", 3)
    cut = plan.task("cut", modes={saw: 4, "laser": 20}, on={"crew": 2}, kind="oak", job="$a^")
    dry = plan.task("dry", 3, job="$a^")
    wax = plan.task("wax", 1, on="crew", optional=True)
    model.add(plan.chain([cut, dry, wax]))
    model.minimize(plan.makespan)
    return plan, model.solve(backend="native")


def test_the_frame_has_no_times_for_an_absent_task(solved):
    plan, result = solved
    frame = plan.to_frame(result)
    assert list(frame.index) == ["cut", "dry", "wax"]
    assert frame.loc["cut"].tolist() == ["$a^", "oak", True, "saw", "crew, saw", 2, 5, 4, 9]
    assert frame.loc["dry", ["start", "end"]].tolist() == [9, 12]
    assert not frame.loc["wax", "present"]
    assert frame.loc["wax", "mode":].isna().all()


def test_the_chart_shows_outages_setups_and_present_tasks(solved, tmp_path):
    plan, result = solved
    (axes,) = plan.plot(result, tmp_path / "plan.svg").axes
    assert [tick.get_text() for tick in axes.get_yticklabels()] == [
        "saw",
        "laser",
        "dry",
        "crew (of 3)",
    ]
    spans = [
        [tuple(path.get_extents().intervalx) for path in each.get_paths()]
        for each in axes.collections
    ]
    assert spans == [[(5, 9)], [(4, 5)], [(3, 5)], [(5, 9), (9, 12)]]
    assert (tmp_path / "plan.svg").read_text().startswith("<?xml")


def test_a_setters_lane_shows_its_set_ups():
    model = cp.Model()
    plan = cp.Schedule(model, 20)
    plan.resource("setter", unavailable=[(1, 4)])
    plan.resource("mill", setup=3, setup_on="setter", initial="pine")
    plan.task("cut", 2, on="mill", kind="oak")
    model.minimize(plan.makespan)
    (axes,) = plan.plot(model.solve(backend="native"), lanes=["setter"]).axes
    spans = [tuple(path.get_extents().intervalx) for path in axes.collections[-1].get_paths()]
    assert spans == [(0, 6), (0, 1), (4, 6)]


def test_there_is_nothing_to_show_without_a_solution():
    model = cp.Model()
    plan = cp.Schedule(model, 3)
    plan.task("long", 4)
    for show in (plan.to_frame, plan.plot):
        with pytest.raises(cp.ModelError, match="infeasible"):
            show(model.solve(backend="native"))
