import random
from itertools import permutations

import pytest

import unanim as cp
from tests.facade.doubles import lowered
from tests.support import require_backend


@pytest.mark.parametrize("seed", range(12))
def test_an_assignment_through_inverse_has_the_least_cost(seed):
    require_backend("cpsat")
    generator = random.Random(seed)
    allowed = [sorted(generator.sample(range(5), generator.randint(2, 5))) for _ in range(10)]
    costs = [[generator.randrange(20) ** 2 for _ in range(5)] for _ in range(10)]
    m = cp.Model()
    x = [m.int_var(values=values) for values in allowed]
    m.add(cp.inverse(x[:5], x[5:]))
    m.minimize(cp.sum(map(cp.element, costs, x)))
    assert {row.kind for row in lowered(m).rows} <= {"inverse", "lookup"}

    pairs = [[*order, *map(order.index, range(5))] for order in permutations(range(5))]
    totals = [
        sum(map(list.__getitem__, costs, values))
        for values in pairs
        if all(map(list.__contains__, allowed, values))
    ]
    result = m.solve(backend="cpsat", workers=1)
    assert result.status == ("optimal" if totals else "infeasible")
    assert result.objective == min(totals, default=None)
