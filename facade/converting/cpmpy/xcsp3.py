"""XCSP3 files, through CPMpy's reader."""

from __future__ import annotations

import io
import lzma
import math
from collections.abc import Iterator
from contextlib import redirect_stdout
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from unanim.converting.cpmpy.conversion import from_cpmpy
from unanim.errors import BackendError, ModelError
from unanim.files import read_bytes
from unanim.model import Model
from unanim.parallel.isolation.process import Lost
from unanim.parallel.isolation.worker import Worker


def read_xcsp3(path: str | Path) -> Model:
    """The model in an XCSP3 file, which may be compressed as `.lzma` or `.xz`."""
    return from_cpmpy(load_xcsp3(Path(path)))


def load_xcsp3(path: Path) -> Any:
    """As a model of CPMpy."""
    if not (find_spec("cpmpy") and find_spec("pycsp3")):
        raise BackendError(f"to read {path}, run: pip install 'unanim[xcsp3]'")
    # Importing the parser changes Python's built-in types and reads the command line.
    with Worker[Any](math.inf, own_session=False) as worker:
        worker.submit(partial(_parse, read_bytes(path), path.suffix.lower() in (".lzma", ".xz")))
        try:
            model = worker.receive(math.inf)
        except Lost as loss:
            raise BackendError(f"CPMpy's reader of {path} {loss}") from loss
    if isinstance(model, str):
        raise ModelError(f"CPMpy cannot read {path} as XCSP3: {model[:300]}")
    return model


def _parse(content: bytes, is_compressed: bool) -> Iterator[Any]:
    """The model, or why there is none. The reader reports some faults by printing and exiting."""
    from cpmpy.tools.xcsp3 import load_xcsp3

    output = io.StringIO()
    try:
        with redirect_stdout(output):
            text = (lzma.decompress(content) if is_compressed else content).decode("utf-8-sig")
            model = load_xcsp3(io.StringIO(text))
    except (Exception, SystemExit) as error:
        yield " ".join(f"{output.getvalue()} {type(error).__name__}: {error}".split())
    else:
        model.constraints = list(map(_with_any_start, model.constraints))
        yield model


def _with_any_start(constraint: Any) -> Any:
    """The reader puts node 0 on every circuit, whereas XCSP3 only asks that it is not empty."""
    import cpmpy
    from cpmpy.tools.xcsp3.globals import SubCircuit, SubCircuitWithStart

    if not isinstance(constraint, SubCircuitWithStart):
        return constraint
    successors = constraint.args[:-1]
    return [SubCircuit(successors), cpmpy.any(s != node for node, s in enumerate(successors))]
