"""Small models of the kinds that broke other solvers, on every back end."""

import json
from pathlib import Path

import pytest

import unanim as cp

CASES = json.loads(Path(__file__).with_name("edge-cases.json").read_text(encoding="utf-8"))
FUNCTIONS = "sum count element implies if_then_else all_different table circuit inverse"
PUBLIC_NAMES = {
    name: getattr(cp, name) for name in [*FUNCTIONS.split(), "no_overlap", "cumulative"]
}
MAY_REFUSE = {"integer overflow or precision", "huge domain"}


def build(case):
    model = cp.Model()
    names = dict(PUBLIC_NAMES)
    for name, domain in case["vars"].items():
        if domain == "bool":
            names[name] = model.bool_var(name=name)
        elif isinstance(domain, dict):
            names[name] = model.int_var(values=domain["values"], name=name)
        else:
            names[name] = model.int_var(*domain, name=name)
    model.add(eval(constraint, names) for constraint in case["constraints"])
    for sense, objective in case.get("objective", {}).items():
        getattr(model, sense)(eval(objective, names))
    return model


def answer(model, question, backend):
    if question == "count":
        solutions = [found.values for found in model.solutions(backend=backend, time_limit=20)]
        assert len(set(solutions)) == len(solutions) == model.count(backend=backend, time_limit=20)
        return len(solutions)
    result = model.solve(backend=backend, time_limit=20)
    if question == "status":
        return result.status
    assert result.status == "optimal"
    assert result.bound == result.objective
    return result.objective


@pytest.mark.parametrize("case", CASES, ids=[case["id"] for case in CASES])
def test_edge_case(case, each_backend):
    [(question, expected)] = case["expect"].items()
    try:
        assert answer(build(case), question, each_backend) == expected
    except cp.UnsupportedError:
        assert each_backend in ("constraint", "minizinc")
        assert case["kind"] in MAY_REFUSE
