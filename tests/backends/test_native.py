import pytest

from tests.backends.flat_cases import accepted_cases, check_against_brute_force
from unanim.backend import Request
from unanim.backends.native import NativeBackend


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
