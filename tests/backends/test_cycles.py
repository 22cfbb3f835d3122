import random
from itertools import product

from tests.backends.flat_cases import Builder
from unanim.backends.support.cycles import has_impossible_cycle
from unanim.flat import AT_MOST
from unanim.support.clock import Clock


def test_differences_are_refuted_exactly_when_they_have_no_solution():
    verdicts = set()
    for seed in range(200):
        choices, builder = random.Random(seed), Builder()
        builder.variables(-(10**9), 10**9, 3)
        rows = [(*choices.sample(range(3), 2), choices.randint(-2, 2)) for _ in range(4)]
        for x, y, distance in rows:
            builder.linear({x: 2, y: -2}, AT_MOST, 2 * distance + 1)
        solvable = any(
            all(values[x] - values[y] <= distance for x, y, distance in rows)
            for values in product(range(5), repeat=3)
        )
        assert has_impossible_cycle(builder.flat, Clock(None)) == (not solvable)
        verdicts.add(solvable)
    assert verdicts == {False, True}
