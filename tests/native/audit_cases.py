"""Random flat models that make more conflicts than those of `flat_cases`."""

from math import prod

from tests.backends.flat_cases import RandomRows
from tests.backends.flat_oracle import domains, row_holds
from unanim.flat import EQUAL, NO_SOURCE, Row

MOST_ASSIGNMENTS = 5000


class DenseRows(RandomRows):
    """Longer rows over fuller domains, still small enough for brute force."""

    def __init__(self, seed):
        super().__init__(seed)
        self.most_values = self.random.choice([3, 4, 5, 8])

    def pick(self, low, high):
        flat = self.flat
        old = [v for v in range(flat.declared) if low <= flat.lower[v] and flat.upper[v] <= high]
        room = MOST_ASSIGNMENTS // prod(map(len, domains(flat)))
        if old and self.random.random() < (self.reuse / 2 if room > 1 else 0.6):
            return self.random.choice(old)
        size = min(room, high - low + 1, self.most_values)
        if self.random.random() < 0.3:
            return self.among(self.random.sample(range(low, high + 1), size))
        first = self.random.randint(low, high - size + 1)
        return self.variable(first, first + size - 1)

    def arguments(self, kind, count):
        return super().arguments(kind, min(count + 2, 5))


def dense_case(kind, seed):
    builder = DenseRows(f"dense {kind} {seed}")
    builder.add(kind)
    if seed % 2:
        builder.reuse = 1.5
        builder.add(builder.random.choice([kind, "linear"]))
    builder.pick(0, 1)
    return builder.flat


class PlantedRows(RandomRows):
    """Many rows over shared variables, which one hidden assignment satisfies."""

    def __init__(self, seed):
        super().__init__(seed)
        self.solution = []
        self.pools = {}

    def variable(self, low, high):
        self.solution.append(self.random.randint(low, high))
        return super().variable(low, high)

    def constant(self, value):
        if value not in self.pools:
            self.pools[value] = self.variable(value, value)
        return self.pools[value]

    def pick(self, low, high):
        if (low, high) not in self.pools:
            self.pools[low, high] = self.variables(low, high, 12)
        return self.random.choice(self.pools[low, high])

    def plant(self, kind):
        for _ in range(200):
            row = Row(kind, self.arguments(kind, self.random.randint(3, 4)), NO_SOURCE)
            if row_holds(row, self.solution):
                self.flat.rows.append(row)
                return

    def plant_equation(self):
        """Long equations prune late, so the other rows take part in many conflicts."""
        count = len(self.solution)
        scope = self.random.sample(range(count), min(count, 10))
        terms = {variable: self.random.choice([-7, -5, -3, 2, 4, 9]) for variable in scope}
        self.linear(terms, EQUAL, sum(self.solution[v] * weight for v, weight in terms.items()))


def planted_case(kinds, seed):
    """A model with rows of the given kinds, and one of its solutions."""
    builder = PlantedRows(f"planted {kinds} {seed}")
    for kind in builder.random.choices(kinds, k=6):
        builder.plant(kind)
    builder.pick(0, 5)
    for _ in range(len(builder.solution) // 4):
        builder.plant_equation()
    return builder.flat, tuple(builder.solution)
