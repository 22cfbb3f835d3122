"""The bound on sums of tardiness and of ends, against every schedule of small resources."""

import random
from itertools import product

import unanim as cp
from tests.native.cores.cases import lowered
from unanim.native.settings import Settings
from unanim.native.specialists.scheduling.finder import find_scheduler
from unanim.native.workers.incumbent import Incumbent

LATEST = 6


def test_the_bound_is_often_raised_and_never_passes_the_optimum():
    raised = 0
    for seed in range(40):
        draw = random.Random(seed)
        capacity = draw.randint(1, 3)
        releases, dues = ([draw.randint(-2, most) for _ in range(4)] for most in (1, 4))
        lengths, needs = ([draw.randint(1, most) for _ in range(4)] for most in (2, capacity))
        weights = [draw.choice([1, 1, 3, 4, -1]) for _ in range(4)]
        lag = draw.choice([-9, -1, 0, 2])

        def cost(starts, greatest, data=(lengths, dues, weights)):
            terms = zip(starts, *data, strict=True)
            return sum(w * greatest(start + length - due, 0) for start, length, due, w in terms)

        model = cp.Model()
        starts = [model.int_var(release, LATEST) for release in releases]
        model.add(cp.cumulative(starts, lengths, needs, capacity), starts[0] + lag <= starts[1])
        model.minimize(cost(starts, cp.max))
        optimum = min(
            cost(times, max)
            for times in product(*(range(release, LATEST + 1) for release in releases))
            if times[0] + lag <= times[1]
            and all(
                sum(n for at, d, n in zip(times, lengths, needs, strict=True) if 0 <= now - at < d)
                <= capacity
                for now in times
            )
        )
        problem, constant = lowered(model)
        incumbent = Incumbent(problem, Settings())
        scheduler = find_scheduler(problem, Settings())[0]
        scheduler.step(incumbent, 1)
        assert incumbent.bound + constant <= optimum, seed
        raised += incumbent.bound > scheduler._objective_at(scheduler.network.releases)
    assert raised >= 8
