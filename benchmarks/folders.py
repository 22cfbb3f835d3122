"""Finds the instances in a folder of MiniZinc problems, which has a sub-folder for each."""

import re
from pathlib import Path
from typing import NamedTuple

from unanim.files import read_bytes

DATA_SUFFIXES = (".dzn", ".json")
_SOLVE_ITEM = re.compile(rb"^[^%\n]*\bsolve\b", re.MULTILINE)


class MiniZincInstance(NamedTuple):
    model: Path
    data: Path | None

    @property
    def file(self) -> Path:
        """The file that tells it from the other instances of its problem."""
        return self.data or self.model


def problem_instances(folder: Path, sample: int | None) -> list[MiniZincInstance]:
    """Each data file with the first model by name or, without data, each model.

    A sample is spread evenly over the files in order of size, so a sample of one is the median.
    """
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    models = [
        path
        for path in files
        if path.suffix.lower() == ".mzn" and _SOLVE_ITEM.search(read_bytes(path))
    ]
    data = [path for path in files if path.suffix.lower() in DATA_SUFFIXES]
    if models and data:
        found = [MiniZincInstance(models[0], path) for path in data]
    else:
        found = [MiniZincInstance(path, None) for path in models]
    found.sort(key=lambda instance: instance.file.stat().st_size)
    if sample is None or sample >= len(found):
        return found
    return [found[(2 * place + 1) * len(found) // (2 * sample)] for place in range(sample)]
