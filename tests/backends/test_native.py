import pytest

import unanim as cp
from tests.backends.flat_cases import accepted_cases, check_against_brute_force
from unanim.backend import Request
from unanim.backends.native import NativeBackend, runs
from unanim.native.solving.optimiser import Optimiser
from unanim.support.clock import OutOfTimeError


class OneLoop(NativeBackend):
    def __init__(self, learning):
        super().__init__()
        self.learning = learning

    def run(self, flat, request):
        options = {"learning": self.learning}
        return super().run(flat, Request(**{**vars(request), "options": options}))


@pytest.mark.parametrize("learning", [None, False, True])
@pytest.mark.parametrize(
    "kind", ["linear", "clause", "mixed", *sorted(NativeBackend.kinds - {"custom"})]
)
def test_agrees_with_brute_force(kind, learning):
    backend = OneLoop(learning)
    for seed, flat in accepted_cases(backend, kind, 60):
        check_against_brute_force(backend, flat, seed)


def test_a_solution_is_kept_if_time_runs_out_in_the_step_that_found_it(monkeypatch):
    class Late:
        def __init__(self, *arguments):
            self.optimiser = Optimiser(*arguments)

        def __getattr__(self, name):
            return getattr(self.optimiser, name)

        def step(self):
            while self.optimiser.objective() is None:
                self.optimiser.step()
            raise OutOfTimeError

    monkeypatch.setattr(runs, "Optimiser", Late)
    model = cp.Model()
    x, y = model.int_vars(2, 9, 2)
    model.add(x * y == 35, x < y)
    result = model.solve("native")
    assert (result[x], result[y]) == (5, 7)
