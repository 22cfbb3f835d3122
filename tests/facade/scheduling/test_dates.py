import datetime as dt
from io import StringIO

import pandas as pd
import pytest

import unanim as cp
from unanim.support.timeline import Timeline

MONDAY = pd.Timestamp("2027-01-04")
DAY_SHIFT = cp.Calendar({"Mon-Fri": "8:00-16:00"})
OPERATIONS = """order,step,machine,time,due,colour,wood,kg
table,20,booth,2h,2027-01-04 16:00,red,,
table,10,saw,3h,2027-01-04 16:00,,oak,5
table,10,laser,6h,2027-01-04 16:00,,oak,5
,,,,,,,
chair,10,saw,4h,2027-01-05 12:00,,oak,5
chair,20,booth,5h,2027-01-05 12:00,white,,
"""
COLUMNS = {"job": "order", "duration": "time", "kind": "colour", "takes": ("wood", "kg")}


def week(start=MONDAY):
    model = cp.Model()
    return model, cp.Schedule(model, "7D", start=start, step="1h")


def workshop():
    model, plan = week()
    for name in ("saw", "laser"):
        plan.resource(name, calendar=DAY_SHIFT)
    plan.resource("booth", calendar=DAY_SHIFT, setup="1h")
    plan.stock("oak", 5, deliveries={"2027-01-04 11:00": 5})
    plan.tasks_from(pd.read_csv(StringIO(OPERATIONS)), **COLUMNS, pauses=True)
    model.minimize(100 * plan.tardiness() + cp.sum(task.end for task in plan.tasks.values()))
    return model, plan


def test_a_long_task_pauses_over_nights_and_holidays(each_backend):
    model, plan = week()
    plan.resource("mill", calendar=cp.Calendar({"Mon-Fri": "8:00-16:00"}, holidays=["2027-01-05"]))
    plan.task("block", dt.timedelta(hours=10), on="mill", pauses=True, due="2027-01-04 15:00")
    model.minimize(plan.makespan)
    row = plan.to_frame(model.solve(each_backend)).loc["block"]
    assert (row.start, row.end) == (MONDAY + pd.Timedelta("8h"), pd.Timestamp("2027-01-06 10:00"))
    assert (row.duration, row.tardiness) == (pd.Timedelta("10h"), pd.Timedelta("43h"))


@pytest.mark.parametrize(
    "shifts",
    [
        {"Mon, Tue": "6:00-12:00, 22:00-2:00"},
        {"monday - TUES": [("06:00", dt.time(12)), "22:00 to 02:00"]},
        pd.DataFrame({"Days": "Mon-Tue", "Start": ["6:00", "22:00"], "End": ["12:00", "2:00"]}),
    ],
)
def test_every_spelling_of_shifts_gives_the_same_periods(shifts):
    calendar = cp.Calendar(shifts, closed=[("2027-01-05 07:00", "2027-01-05 09:00")])
    periods = calendar.periods(Timeline(MONDAY, "1h"), 168)
    assert periods == ((6, 12), (22, 26), (30, 31), (33, 36), (46, 50))


def test_shifts_follow_the_clock_on_the_wall():
    timeline = Timeline(pd.Timestamp("2027-03-27", tz="Europe/Berlin"), "1h")
    periods = cp.Calendar({"Fri-Sun": "22:00-6:00"}).periods(timeline, 60)
    assert periods == ((0, 6), (22, 29), (45, 53))


def test_shifts_repeat_without_dates():
    assert cp.Calendar([(3, 5)], every=4).periods(Timeline(), 9) == ((0, 1), (3, 5), (7, 9))


def test_a_crew_has_the_people_of_all_shifts_that_are_on():
    model, plan = week()
    plan.resource("crew", {DAY_SHIFT: 1, cp.Calendar({"Tue": "12:00-20:00"}): 1})
    lift = plan.task("lift", "3h", on={"crew": 2})
    assert sorted(plan.date(each[lift.start]).hour for each in model.solutions()) == [12, 13]


def test_tasks_come_from_a_table():
    model, plan = workshop()
    result = model.solve()
    table = plan.to_frame(result)
    assert list(table.index) == [("table", 10), ("table", 20), ("chair", 10), ("chair", 20)]
    assert [plan.steps(time) for time in table.start] == [8, 11, 11, 15]
    assert table.setup_start["chair", 20] == pd.Timestamp("2027-01-04 14:00")
    jobs = plan.to_frame(result, by="job")
    assert jobs.end["chair"] == pd.Timestamp("2027-01-05 12:00")
    assert result[plan.jobs["chair"].end] == 36 == plan.steps(jobs.due["chair"])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("chair,20,booth", "chair,20,kiln", "'kiln', which is no resource"),
        ("laser,6h", "saw,6h", "row 2 repeats step 10 of job 'table' on 'saw'"),
        ("chair,20", "Chair ,20", "has 'Chair ', and an earlier one 'chair'"),
        ("booth,5h", "booth,", "row 5 of the operations has no duration"),
        ("booth,5h", "booth,90min", "not a whole number of steps"),
        ("5h,2027-01-05", "5h,2027-01-06", "an earlier row of that job has"),
        ("2027-01-05", "05/01/2027", "year first"),
        ("machine", "station", "no column 'machine'"),
    ],
)
def test_a_bad_table_names_its_fault_and_adds_nothing(old, new, message):
    model, plan = week()
    for name in ("saw", "laser", "booth"):
        plan.resource(name)
    plan.stock("oak")
    with pytest.raises(cp.ModelError, match=message):
        plan.tasks_from(pd.read_csv(StringIO(OPERATIONS.replace(old, new))), **COLUMNS)
    assert not (plan.tasks or plan.jobs or model.variables or model.constraints)


def test_a_new_plan_keeps_what_has_started(tmp_path):
    model, plan = workshop()
    plan.to_frame(model.solve()).to_csv(tmp_path / "plan.csv")
    model, plan = workshop()
    rush = plan.task("rush", "1h", on="laser")
    changes = plan.replan(
        pd.read_csv(tmp_path / "plan.csv", index_col=[0, 1]),
        "2027-01-04 12:00",
        unavailable={"saw": [("2027-01-04 12:00", "2027-01-04 14:00")]},
    )
    later = plan.task("later", "1h", on="laser")
    model.minimize(changes.drift + changes.moved + rush.start + later.start)
    result = model.solve()
    runs = [result[task.start, task.end] for task in plan.tasks.values()]
    assert list(map(tuple, runs[:4])) == [(8, 11), (11, 13), (11, 33), (33, 38)]
    assert (result[changes.moved], result[changes.drift]) == (0, 18)
    assert sorted(result[rush.start, later.start]) == [12, 13]


def test_work_that_cannot_pause_starts_afresh_after_a_breakdown():
    model = cp.Model()
    plan = cp.Schedule(model, 30)
    plan.resource("a"), plan.resource("b")
    task = plan.task("bake", modes={"a": 4, "b": 6})
    model.minimize(plan.makespan)
    changes = plan.replan(plan.to_frame(model.solve()), 2, unavailable={"a": [(2, 9)]})
    assert list(model.solve()[task.start, task.end, changes.moved]) == [2, 8, 1]


def test_a_saved_schedule_keeps_its_dates_and_zone(tmp_path):
    model, plan = week(pd.Timestamp("2027-03-27", tz="Europe/Berlin"))
    plan.resource("kiln", calendar=cp.Calendar({"Sun": "8:00-16:00"}))
    plan.task(dt.date(2027, 1, 1), "2h", on="kiln", job="pots")
    model.minimize(plan.jobs["pots"].end)
    model.save(tmp_path / "model.json")
    again = cp.load(tmp_path / "model.json")
    table = again.structures[0].to_frame(again.solve())
    assert table.equals(plan.to_frame(model.solve()))
    assert str(table.end.iloc[0]) == "2027-03-28 10:00:00+02:00"


def test_the_chart_shows_dates_pauses_and_due_dates():
    pytest.importorskip("matplotlib")
    model, plan = workshop()
    result = model.solve()
    (axes,) = plan.plot(
        result, lanes=["booth"], period=("2027-01-04 12:00", "2027-01-05 14:00")
    ).axes
    assert (axes.get_xlim(), axes.get_xlabel()) == ((12, 38), "from Mon 2027-01-04 12:00")
    assert [each.get_text() for each in axes.get_yticklabels()] == ["booth"]
    ticks = {each.get_text(): each.get_position()[0] for each in axes.get_xticklabels()}
    assert (ticks["Tue 05"], ticks["06:00"]) == pytest.approx((24, 30))
    *_, bars, dues = axes.collections
    spans = [tuple(path.vertices[:2, 0]) for path in bars.get_paths()]
    assert spans == [(15, 36), (11, 13), (15, 16), (32, 36)]
    assert sorted(dues.get_offsets()[:, 0]) == [16, 36]
    (axes,) = plan.plot(result, lanes="jobs").axes
    assert [each.get_text() for each in axes.get_yticklabels()] == ["table", "chair"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("cp.Calendar({'T': '8:00-9:00'})", "days are written as"),
        ("cp.Calendar({'Mon': '8-16'})", "is written as '6:00-14:00'"),
        (
            "plan.resource('a', calendar=cp.Calendar({'Mon': '8:30-16:00'}))",
            "whole number of steps",
        ),
        ("cp.Schedule(m, 9).resource('a', calendar=DAY_SHIFT)", "need dates"),
        ("plan.resource('a', setup_on='saw')", "no `setup` times"),
        ("plan.task('a', '1h', takes='elm')", "'elm', which is no stock"),
        ("plan.task('a', '1h').tardiness()", "has no `due` date"),
        ("plan.task('a', '1h', on='saw').previous", "neighbours=True"),
        ("plan.task('a', 1, job='table', release=plan.jobs['table'].end)", "its own end"),
        ("plan.replan(plan.to_frame(m.solve()).reset_index(), 3)", "index_col"),
    ],
)
def test_mistakes_are_named(call, message):
    m, plan = workshop()
    with pytest.raises(cp.ModelError, match=message):
        eval(call, {"cp": cp, "m": m, "plan": plan, "DAY_SHIFT": DAY_SHIFT})
