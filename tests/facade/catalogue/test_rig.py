"""Every sampler against brute force: posted, negated and reified, on every back end.

A new global joins by its sampler in facade/harness/fuzzing/samples.py.
"""

import pickle
from contextlib import suppress
from random import Random

import pytest

import unanim as cp
from tests.facade.doubles import Strict
from tests.support import require_backend
from unanim.errors import ArrayIndexError, RangeError
from unanim.harness.fuzzing.draw import CONSTRAINTS, FUNCTIONS, Draw
from unanim.harness.oracle import brute_force

SAMPLERS = {**CONSTRAINTS, **FUNCTIONS}
USES = {
    "posted": lambda model, held: held,
    "negated": lambda model, held: ~held,
    "reified": lambda model, held: held == model.bool_var(),
}
# The back end, whether it is given only decompositions, its options, and the number of cases.
SOLVERS = {
    "native-learning": ("native", False, {"learning": True}, 4),
    "native-plain": ("native", False, {"learning": False}, 4),
    "native-decomposed": ("native", True, {}, 4),
    "cpsat": ("cpsat", False, {}, 2),
    "constraint": ("constraint", False, {}, 2),
    "minizinc": ("minizinc", False, {}, 1),
}


def sampled(entry, use, seed):
    """Every third case has nested arguments, which may be undefined."""
    random = Random(f"{entry}/{seed}")
    for _ in range(10):
        draw = Draw(random, depth=int(seed % 3 == 2), room=120)
        # A constant index may be out of range, or a power too large.
        with suppress(ArrayIndexError, RangeError):
            held = SAMPLERS[entry](draw)
            if not isinstance(held, cp.BoolExpr):
                draw.room = max(draw.room, 3)
                held = draw.compared(held)
            draw.model.add(USES[use](draw.model, held))
            return draw.model
    raise AssertionError(f"the sampler {entry} draws no valid case")


def telling_seeds(entry, count, first):
    """Seeds for which the constraint can go either way."""
    seeds = (
        seed
        for seed in range(first, first + 200)
        if all(brute_force(sampled(entry, use, seed)) for use in ("posted", "negated"))
    )
    return [next(seeds) for _ in range(count)]


def check(model, expected, backend, options=None, thorough=True):
    found = [result.values for result in model.solutions(backend=backend, options=options)]
    assert sorted(found) == sorted(expected), model.to_python()
    if thorough:
        assert model.count(backend=backend, options=options) == len(expected), model.to_python()
        model.maximize(cp.sum(model.variables))
        best = model.solve(backend, options=options).objective
        assert best == max(map(sum, expected), default=None), model.to_python()


def check_copies(model, expected, path):
    model.save(path)
    names = {"cp": cp}
    exec(model.to_python(), names)
    for other in (cp.load(path), names["model"], pickle.loads(pickle.dumps(model))):
        assert brute_force(other) == expected, model.to_python()


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("entry", SAMPLERS)
def test_solutions_match_brute_force(entry, solver):
    name, decompose, options, cases = SOLVERS[solver]
    backend = Strict(require_backend(name), decompose)
    first = 200 * list(SOLVERS).index(solver)
    # The last seed is taken as it comes, so that empty and constant arguments are met too.
    for seed in telling_seeds(entry, cases, first) + [first + 199] * (cases > 1):
        for use in USES:
            model = sampled(entry, use, seed)
            check(model, brute_force(model), backend, options, thorough=name != "minizinc")


@pytest.mark.parametrize("entry", SAMPLERS)
def test_saving_printing_and_pickling_keep_the_solutions(entry, tmp_path):
    for seed in range(4):
        model = sampled(entry, "reified", seed)
        check_copies(model, brute_force(model), tmp_path / "model.json")


def test_every_public_global_has_a_sampler():
    public = [name for name in cp.__all__ if name[0].islower()]
    in_catalogue = {name for name in public if ".catalogue." in getattr(cp, name).__module__}
    covered_by_operators = {"sum", "implies", "constant"}
    assert in_catalogue - SAMPLERS.keys() == covered_by_operators
