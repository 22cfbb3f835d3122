"""An integer program as plain rows, which unanim and each peer can state in their own way."""

from dataclasses import dataclass, field
from typing import Annotated, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

import unanim as cp
from unanim.benchmarks.prebuilt import presented
from unanim.models.base.checks import Integers, check_range
from unanim.models.base.instance import Built, Instance

Size = Annotated[int, "how many there are"]
Seed = Annotated[int, "picks the data"]


class Rows(NamedTuple):
    """For each line of the two tables, `low <= weights @ x[columns] <= high`."""

    columns: Integers
    weights: Integers
    low: Integers | None
    high: Integers | None


@dataclass(frozen=True, eq=False)
class Program(Instance):
    """Minimise `costs @ x` over integers from 0 to `limits`."""

    costs: list[int] = field(default_factory=list)
    limits: list[int] = field(default_factory=list)
    blocks: list[Rows] = field(default_factory=list)

    def columns(self, costs: ArrayLike, limits: ArrayLike = 1) -> Integers:
        """The numbers of new variables, in the shape of their costs."""
        table, first = np.asarray(costs), len(self.costs)
        self.costs.extend(table.ravel().tolist())
        self.limits.extend(np.broadcast_to(limits, table.shape).ravel().tolist())
        return np.arange(first, len(self.costs)).reshape(table.shape)

    def require(
        self,
        *terms: tuple[ArrayLike, Integers],
        low: ArrayLike | None = None,
        high: ArrayLike | None = None,
    ) -> None:
        """A term has weights and columns. Its last axis is summed, and the others give the rows."""
        shape = np.broadcast_shapes(*(columns.shape[:-1] for _, columns in terms))

        def joined(side: int) -> Integers:
            parts = [np.broadcast_to(term[side], (*shape, term[1].shape[-1])) for term in terms]
            table = np.concatenate(parts, axis=-1)
            return table.reshape(-1, table.shape[-1])

        least, most = (
            None if limit is None else np.broadcast_to(limit, shape).ravel()
            for limit in (low, high)
        )
        self.blocks.append(Rows(joined(1), joined(0), least, most))

    def build(self) -> Built:
        m = cp.Model()
        x = m.int_vars(0, np.array(self.limits), name="x")
        for columns, weights, low, high in self.blocks:
            totals = (weights * x[columns]).sum(axis=1)
            if low is not None and high is not None and (low == high).all():
                m.add(totals == low)
            else:
                m.add([] if low is None else totals >= low, [] if high is None else totals <= high)
        m.minimize(x @ np.array(self.costs))
        return presented(m, "x")


def generator(seed: int, **sizes: int) -> np.random.Generator:
    check_range("seed", seed, 0, 2**32 - 1)
    for name, size in sizes.items():
        check_range(name, size, 2, 5_000)
    return np.random.default_rng(seed)
