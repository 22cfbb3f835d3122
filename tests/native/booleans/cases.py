"""Small problems of blocks with hard and soft links."""

import random

import unanim as cp
from unanim.backend import Finished
from unanim.backends.native import NativeBackend, problem_of


class Spy(NativeBackend):
    """Keeps the engine's problem, and does not solve it."""

    problem = None

    def run(self, flat, request):
        self.problem = problem_of(flat)
        yield Finished(False)


def engine_problem(model):
    spy = Spy()
    model.solve(spy)
    return spy.problem


def random_model(seed):
    draw = random.Random(seed)
    model = cp.Model()
    is_wide = seed % 3 == 0
    x = model.int_vars(-1, 1, (2, 3)) if is_wide else model.bool_vars((3, 3))
    cells = (x == 1) if is_wide and seed % 2 else x

    def state(line, hardness):
        total = cp.sum([draw.choice([1, 1, 1, 2, 3, -1]) * cell for cell in line])
        bound = draw.randint(total.lower, total.upper)
        rule = draw.choice([total <= bound + 1, total >= bound - 1, total == bound])
        if draw.random() < hardness:
            model.add(rule)
        else:
            model.prefer(rule, draw.randint(1, 9), per=draw.choice(["unit", "violation"]))

    for block in cells:
        state(block, 0.5)
        state(block[:2], 0.3)
        model.add(cp.implies(block[0] >= 1, block[1] + block[2] != draw.randint(0, 2)))
    for link in cells.T:
        state(link, 0.25)
    cost = (x * [[draw.randint(-4, 4) for _ in block] for block in x]).sum()
    if is_wide:
        cost += cp.element([draw.randint(0, 9) for _ in range(3)], x[0, 0] + 1)
    if seed % 7 == 0:
        cost += 2 * cp.max(x[0, 1], x[1, 1])
    if seed % 11 == 0:
        model.add(cp.cardinality(x[:, 2], [1], [model.int_var(0, 1)]))
    if seed % 5 == 0:
        named = model.int_var(-99, 99)
        model.add(named == cost)
        cost = named
    model.minimize(cost)
    return model
