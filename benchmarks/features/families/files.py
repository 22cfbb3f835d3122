"""Writing models, and reading them and their data. A reader's time includes building the model."""

import pickle
from collections.abc import Callable, Iterable
from functools import partial
from importlib import import_module

import unanim as cp
from unanim import models
from unanim.benchmarks.features.families.solving import chain
from unanim.benchmarks.features.feature import CPMPY, NO_BACKEND, Family, Trial, expect

FEATURES = Family()


@FEATURES.add("save and load", 500, "variables", NO_BACKEND, CPMPY)
def _save(t: Trial) -> None:
    """CPMpy writes a pickle."""
    chain(m := t.library(), t.size)
    with t.timed():
        loaded = m.save_and_load(t.folder / "model.json")
    expect(len(loaded.constraints), len(m.model.constraints))


@FEATURES.add("pickle and unpickle", 500, "variables", NO_BACKEND, CPMPY)
def _pickle(t: Trial) -> None:
    chain(m := t.library(), t.size)
    with t.timed():
        loaded = pickle.loads(pickle.dumps(m.model))
    expect(len(loaded.constraints), len(m.model.constraints))


@FEATURES.add("copy", 500, "variables", NO_BACKEND, CPMPY)
def _copy(t: Trial) -> None:
    chain(m := t.library(), t.size)
    with t.timed():
        m.model.copy()


@FEATURES.add("to_minizinc", 300, "variables")
def _to_minizinc(t: Trial) -> None:
    chain(m := t.library(), t.size)
    with t.timed():
        m.model.to_minizinc()


@FEATURES.add("to_python", 500, "variables")
def _to_python(t: Trial) -> None:
    chain(m := t.unanim(), t.size)
    with t.timed():
        m.model.to_python()


def flatzinc(size: int) -> list[str]:
    """A chain of reified tests and clauses, as MiniZinc leaves them."""
    steps = range(size // 2)
    return [
        *(f"var 0..9: x{k} :: output_var;" for k in steps),
        *(f"var bool: b{k} :: var_is_introduced :: is_defined_var;" for k in steps),
        *(f"constraint int_eq_reif(x{k},3,b{k}) :: defines_var(b{k});" for k in steps),
        *(f"constraint int_lin_le([1,1],[x{k - 1},x{k}],12);" for k in steps[1:]),
        *(f"constraint bool_clause([b{k - 1},b{k}],[]);" for k in steps[1:]),
        "solve satisfy;",
    ]


@FEATURES.add("read FlatZinc", 2_000, "variables")
def _read_flatzinc(t: Trial) -> None:
    path = t.file("model.fzn", flatzinc(t.size))
    with t.timed():
        model = cp.read_minizinc(path)
    expect(len(model.outputs), t.size // 2)


def _line(*parts: Iterable[object]) -> str:
    return " ".join(str(word) for part in parts for word in part)


def _jobshop(t: Trial) -> list[str]:
    jobs = [zip(t.random.permutation(10), t.numbers(1, 99, 10), strict=True) for _ in range(t.size)]
    return [f"{t.size} 10", *(_line(*job) for job in jobs)]


def _fjsp(t: Trial) -> list[str]:
    jobs = [
        [(2, machine, one, machine + 1, other) for machine, (one, other) in enumerate(steps, 1)]
        for steps in t.numbers(1, 99, t.size, 5, 2)
    ]
    return [f"{t.size} 6", *(_line([5], *job) for job in jobs)]


def _rcpsp(t: Trial) -> list[str]:
    last, stars, resources = t.size, "*" * 72, "R 1  R 2"
    tasks = range(1, last + 1)
    return [
        stars,
        f"jobs (incl. supersource/sink ):  {last}",
        "RESOURCES",
        "  - renewable                 :  2   R",
        stars,
        "PRECEDENCE RELATIONS:",
        "jobnr.    #modes  #successors   successors",
        *(f"{task} 1 1 {min(task + 7, last)}" for task in tasks[:-1]),
        f"{last} 1 0",
        stars,
        "REQUESTS/DURATIONS:",
        f"jobnr. mode duration  {resources}",
        "-" * 72,
        *(_line([task, 1], t.numbers(1, 9, 3)) for task in tasks),
        stars,
        "RESOURCEAVAILABILITIES:",
        resources,
        "20 20",
        stars,
    ]


def _colouring(t: Trial) -> list[str]:
    pairs = t.numbers(1, t.size // 10 + 2, t.size, 2)
    edges = sorted({(min(pair), max(pair)) for pair in pairs if pair[0] != pair[1]})
    return [f"p edge {t.size // 10 + 2} {len(edges)}", *(_line("e", edge) for edge in edges)]


def _knapsack(t: Trial) -> list[str]:
    return [f"{t.size} {20 * t.size}", *map(_line, t.numbers(1, 99, t.size, 2))]


def _tsp(t: Trial) -> list[str]:
    cities = [_line([k], place) for k, place in enumerate(t.numbers(0, 999, t.size, 2), 1)]
    header = ["TYPE: TSP", f"DIMENSION: {t.size}", "EDGE_WEIGHT_TYPE: EUC_2D"]
    return [*header, "NODE_COORD_SECTION", *cities, "EOF"]


def _cvrp(t: Trial) -> list[str]:
    _, *cities, end = _tsp(t)
    demands = [f"{place} {place > 1:d}" for place in range(1, t.size + 1)]
    header = ["TYPE: CVRP", f"CAPACITY: {t.size // 2}", "VEHICLES: 3"]
    return [*header, *cities, "DEMAND_SECTION", *demands, "DEPOT_SECTION", "1", "-1", end]


def _rostering(t: Trial) -> list[str]:
    """With the comments and blank lines of the published files, which CPMpy needs."""
    nurses = [f"N{number}" for number in range(t.size)]
    wishes = [f"{nurse},{day},E,2" for nurse in nurses for day in t.random.permutation(28)[:2]]
    sections = {
        "HORIZON": ["#", "#", "28"],
        "SHIFTS": ["#ShiftID,Length,Cannot follow", "E,480,", "L,480,E"],
        "STAFF": [
            "#ID,MaxShifts,MaxTotalMinutes,MinTotalMinutes,MaxConsecutiveShifts,"
            "MinConsecutiveShifts,MinConsecutiveDaysOff,MaxWeekends",
            *(f"{nurse},E=20|L=20,9600,4800,5,2,2,2" for nurse in nurses),
        ],
        "DAYS_OFF": ["#EmployeeID,DayIndexes", *(f"{nurse},3" for nurse in nurses)],
        "SHIFT_ON_REQUESTS": ["#EmployeeID,Day,ShiftID,Weight", *wishes[::2]],
        "SHIFT_OFF_REQUESTS": ["#EmployeeID,Day,ShiftID,Weight", *wishes[1::2]],
        "COVER": [
            "#Day,ShiftID,Requirement,Weight for under,Weight for over",
            *(f"{day},{shift},{t.size // 4},100,1" for day in range(28) for shift in "EL"),
        ],
    }
    return [line for name, lines in sections.items() for line in (f"SECTION_{name}", *lines, "")]


def sudokus(t: Trial) -> list[str]:
    full = [str((3 * row + row // 3 + column) % 9 + 1) for row in range(9) for column in range(9)]
    return [
        "".join(digit if shown else "." for digit, shown in zip(full, mask, strict=True))
        for mask in t.numbers(0, 1, t.size, 81)
    ]


def _read(problem: str, lines: Callable[[Trial], list[str]], loader: str, t: Trial) -> None:
    path = t.file("instance.txt", lines(t))
    load = getattr(import_module("cpmpy.tools.io"), loader) if t.solver == CPMPY else None
    with t.timed():
        if load:
            load(str(path))
        else:
            for instance in models.find(problem).instances(data=path):
                instance.build()


for _problem, _size, _unit, _lines, _loader in (
    ("jobshop", 20, "jobs", _jobshop, "load_jsplib"),
    ("fjsp", 20, "jobs", _fjsp, ""),
    ("rcpsp", 120, "tasks", _rcpsp, "load_rcpsp"),
    ("colouring", 2_000, "edges", _colouring, ""),
    ("knapsack", 1_000, "items", _knapsack, ""),
    ("tsp", 50, "cities", _tsp, ""),
    ("cvrp", 30, "cities", _cvrp, ""),
    ("rostering", 10, "nurses", _rostering, "load_nurserostering"),
    ("sudoku", 50, "puzzles", sudokus, ""),
):
    _solvers = [NO_BACKEND, CPMPY] if _loader else []
    _squared = "distances" if _unit == "cities" else ""
    FEATURES.add(f"read {_problem}", _size, _unit, *_solvers, squared=_squared)(
        partial(_read, _problem, _lines, _loader)
    )
