import numpy as np
import pandas as pd
import pytest

import unanim as cp

NURSES, DAYS, SHIFTS = ["Ann", "Bob", "Cy"], ["Mon", "Tue", "Wed", "Thu"], ["early", "late"]
SHAPE = {"nurse": NURSES, "day": DAYS, "shift": SHIFTS}


class Grid:
    """Variables that are fixed to known values, so that pandas can say what an expression gives."""

    def __init__(self):
        numbers = np.random.default_rng(1).permutation(24)
        index = pd.MultiIndex.from_product(SHAPE.values(), names=SHAPE)
        self.values = pd.Series(numbers, index)
        self.model = cp.Model()
        self.x = self.model.int_vars(0, 30, SHAPE, name="x")
        self.model.add(self.x.unlabelled() == numbers.reshape(3, 4, 2))
        self.result = self.model.solve("native")

    def __getitem__(self, item):
        return self.result[item]


@pytest.fixture(scope="session")
def grid():
    return Grid()


def cells(data):
    """A Series or DataFrame as a dict, keyed by the set of each cell's labels."""
    series = data.stack() if isinstance(data, pd.DataFrame) else data
    return {
        frozenset(key if isinstance(key, tuple) else [key]): value for key, value in series.items()
    }
