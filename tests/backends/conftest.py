import pytest

from tests.backends.flat_cases import installed
from unanim.backends.constraint import ConstraintBackend
from unanim.backends.cpsat import CpSatBackend
from unanim.backends.highs import HighsBackend
from unanim.backends.minizinc import MiniZincBackend

OUTSIDE = {
    "cpsat": CpSatBackend,
    "highs": HighsBackend,
    "constraint": ConstraintBackend,
    "minizinc": MiniZincBackend,
}


@pytest.fixture(params=OUTSIDE)
def outside(request):
    """Each adapter of an outside solver."""
    return installed(OUTSIDE[request.param])


@pytest.fixture(params=["cpsat", "constraint", "minizinc"])
def with_globals(request):
    """Those that take global constraints whole, as HiGHS does not."""
    return installed(OUTSIDE[request.param])


@pytest.fixture(params=["cpsat", "minizinc"])
def propagating(request):
    """Those whose solver narrows bounds and takes search advice, as python-constraint does not."""
    return installed(OUTSIDE[request.param])
