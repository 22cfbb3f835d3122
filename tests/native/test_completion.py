"""Candidates get the same verdict from the lasting engine as from brute force."""

import itertools
import random

import pytest

from tests.backends.flat_cases import accepted_cases
from tests.backends.flat_oracle import brute_force
from unanim.backends.native import NativeBackend, problem_of
from unanim.native.settings import Settings
from unanim.native.workers.completion import Completion


@pytest.mark.parametrize(
    "kind", ["linear", "clause", "mixed", *sorted(NativeBackend.kinds - {"custom"})]
)
def test_each_verdict_is_right_and_the_model_is_not_loaded_again(kind):
    for seed, flat in accepted_cases(NativeBackend(), kind, 6):
        problem, draw = problem_of(flat), random.Random(seed)
        problem.objective = {}
        solutions = [list(solution) for solution in brute_force(flat)]
        settings = Settings()
        settings.is_eager = True
        completion = Completion(problem, settings)
        for _ in range(30):
            point = list(map(draw.randint, problem.lower, problem.upper))
            point = draw.choice([point, *solutions[:1], *solutions[-1:], point])
            kept = [draw.random() < 0.9 for _ in point]
            values = dict(itertools.compress(enumerate(point), kept))
            fitting = [each for each in solutions if all(each[v] == values[v] for v in values)]
            found = completion.complete(values, draw.choice([None, list(values)]), 1)
            assert found in fitting if fitting else found is None, seed
        assert completion.lasting is not None
