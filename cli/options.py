"""Arguments and options that several commands share."""

import os
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from unanim.errors import ModelError
from unanim.harness.text import key_values

Source = Annotated[
    str,
    Argument(
        metavar="MODEL",
        help="A ready-made problem (see `unanim models`), FILE.py, FILE.py:NAME, a saved "
        "FILE.json, FILE.mzn, FILE.fzn, FILE.mps, FILE.lp, CP-SAT's FILE.pb or FILE.pb.txt, or "
        "XCSP3's FILE.xml.",
    ),
]
Parameters = Annotated[
    list[str] | None, Argument(metavar="[KEY=VALUE]...", help="The model's parameters.")
]
Data = Annotated[Path | None, Option(metavar="FILE", help="An instance file.")]
Backends = Annotated[
    list[str] | None,
    Option(
        "--backends",
        "--backend",
        metavar="A,B",
        help="Back ends, each with any options of its own, as in native+learning=false.",
    ),
]
Workers = Annotated[int, Option(min=1, metavar="N", help="Workers for each solver.")]
Seed = Annotated[int, Option(min=0, metavar="N", help="The random seed.")]
Jobs = Annotated[int, Option(min=1, metavar="N", help="How many runs go on at once.")]
Cluster = Annotated[
    str | None, Option(metavar="ADDRESS", help="Work on the Dask cluster with this scheduler.")
]
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace the output file if it exists.")]
Reproducers = Annotated[
    Path, Option(metavar="DIR", help="Where to write a Python file that shows each fault.")
]


def split(values: list[str] | None) -> list[str]:
    """The items of an option that may be repeated, or list them with commas."""
    return [item.strip() for value in values or [] for item in value.split(",") if item.strip()]


def model_parameters(words: list[str] | None) -> dict[str, str]:
    for word in words or []:
        if "=" not in word and os.path.isfile(word):  # noqa: PTH113 (a long word is no error here)
            raise ModelError(f"to read the file {word}, write --data {word}")
    return key_values(words or [])
