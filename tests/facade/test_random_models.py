"""Random nested models against a brute force that shares nothing with the library."""

import pickle
from itertools import product
from random import Random

import pytest

import unanim as cp
from tests.facade.doubles import Strict
from tests.facade.reference import Trees, expression, value
from tests.support import require_backend

SEEDS_PER_TEST = 100


class Case:
    def __init__(self, seed):
        random = Random(seed)
        trees = Trees(random)
        constraints = [trees.boolean(random.randint(1, 4)) for _ in range(random.randint(1, 3))]
        objective = trees.integer(random.randint(0, 2))
        self.model = model = cp.Model()
        variables = [model.int_var(values=values) for values in trees.domains[:3]]
        variables += [model.bool_var(), model.bool_var()]
        built = {}
        model.add(expression(constraints, variables, built))
        self.best = random.choice([min, max])
        optimise = model.minimize if self.best is min else model.maximize
        optimise(expression(objective, variables, built))
        self.assignments = list(product(*trees.domains))
        self.solutions = {
            assignment: value(objective, assignment)
            for assignment in self.assignments
            if all(value(constraint, assignment) for constraint in constraints)
            and value(objective, assignment) is not None
        }

    def accepted_by(self, model):
        checker = model.checker()
        return {
            assignment: checker.objective(list(assignment))
            for assignment in self.assignments
            if checker.accepts(list(assignment))
        }


def check_solving(seed, backend):
    case = Case(seed)
    found = [(result.values, result.objective) for result in case.model.solutions(backend=backend)]
    assert sorted(found) == sorted(case.solutions.items()), seed
    assert case.model.count(backend=backend) == len(found), seed
    result = case.model.solve(backend=backend)
    assert result.status == ("optimal" if found else "infeasible"), seed
    assert result.objective == case.best(case.solutions.values(), default=None), seed


def check_copies(seed):
    case = Case(seed)
    names = {"cp": cp}
    exec(case.model.to_python(), names)
    for model in (case.model, names["model"], pickle.loads(pickle.dumps(case.model))):
        assert case.accepted_by(model) == case.solutions, seed


@pytest.mark.parametrize("decompose", [False, True])
@pytest.mark.parametrize("name", ["native", "cpsat"])
@pytest.mark.parametrize("first", range(0, 300, SEEDS_PER_TEST))
def test_lowering_keeps_exactly_the_solutions(first, name, decompose):
    backend = Strict(require_backend(name), decompose)
    for seed in range(first, first + SEEDS_PER_TEST):
        check_solving(seed, backend)


def test_the_evaluator_agrees_also_after_printing_or_pickling():
    for seed in range(300):
        check_copies(seed)
