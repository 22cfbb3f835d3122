"""Makes arrays of machine numbers."""

from librt.vecs import append, vec
from mypy_extensions import i64


def integers(items: list[int]) -> vec[i64]:
    """For a short list, far quicker than `vec[i64](items)`, which first fails to get a buffer."""
    converted = vec[i64](capacity=len(items))
    for item in items:
        converted = append(converted, item)
    return converted


def floats(size: i64, value: float) -> vec[float]:
    items = vec[float](capacity=size)
    for _place in range(size):
        items = append(items, value)
    return items
