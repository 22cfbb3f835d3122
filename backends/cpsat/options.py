"""The options that the adapter itself knows; all others are CP-SAT's parameters."""

from types import MappingProxyType

from unanim.backend import Request
from unanim.errors import ModelError

STOCK = "stock"
# Below this level, short sums of Booleans become clauses and escape the count of a shortage.
REFUTING_OPTIONS = MappingProxyType({"linearization_level": 2})


def is_stock(request: Request) -> bool:
    """Whether to run CP-SAT as it comes, faults included, as a benchmark should."""
    stock = request.options.get(STOCK, False)
    if not isinstance(stock, bool):
        raise ModelError(f"the cpsat option {STOCK!r} is true or false, not {stock!r}")
    return stock
