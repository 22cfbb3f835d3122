"""Reads and writes linear programs as MPS and LP files, through the `highs` back end."""

from __future__ import annotations

import gzip
import math
import re
import unicodedata
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from unanim.errors import ModelError
from unanim.expressions.base import Expr
from unanim.expressions.nodes import LINEAR, RealExpr, is_continuous
from unanim.expressions.numbers import number
from unanim.expressions.variables import variable_sums
from unanim.files import check_writable, read_bytes, write_whole
from unanim.goals.levels import folded
from unanim.model import Model
from unanim.modelling.problem import Constraint
from unanim.modelling.rules import members_of
from unanim.registry import load_backend
from unanim.solving.linear_view import linear_view
from unanim.support.text import escaped

EXACT_PLACES = 4
"""A row over integers is exact if its numbers have no more decimals. Longer ones were rounded."""
_LONGEST_NAME = 200
_MISREAD = re.compile("[\0\N{MINUS SIGN}\N{EN DASH}]")
"""What word processors and fixed-width exports leave, and HiGHS takes for part of a name."""
# A reader would take these for a keyword, or for the start of a number.
_RESERVED = re.compile(
    r"\d|inf|nan|e\d|(e|min|max|(min|max)im(i[sz]e|um)|st|subject|such|to|that|bounds?|free|end"
    r"|gen|generals?|integers?|bin|binary|binaries|semis?|sos|obj|name|rows|columns|rhs|rhs_v"
    r"|ranges?|marker|endata|objsense|sets|quadobj|[qc]section|qc?matrix|indicators|gencons)$",
    re.IGNORECASE,
)


def format_of(path: str | Path) -> str | None:
    """`mps` or `lp`, if the file's name says so, perhaps before `.gz`."""
    suffix = Path(Path(path).name.lower().removesuffix(".gz")).suffix
    return suffix[1:] if suffix in (".mps", ".lp") else None


def _required_format(path: str | Path) -> tuple[str, bool]:
    if (kind := format_of(path)) is None:
        raise ModelError(f"{path} must be named .mps or .lp, or that with .gz, to tell its format")
    return kind, Path(path).suffix.lower() == ".gz"


def write_program(model: Model, path: str | Path, *, overwrite: bool = False) -> None:
    """Write a model that can be made linear as an MPS or LP file, as the path's suffix says."""
    kind, is_packed = _required_format(path)
    check_writable(path, overwrite=overwrite)
    problem = model._problem
    problem.refuse_guess("the file would lose solutions")
    members, levels, table = members_of(problem), problem.levels(), problem.table
    level = folded(levels) if len(levels) > 1 else levels[0] if levels else None
    view = linear_view(table, members, [member.expression for member in members], level)
    program = view.backend.program_file(view.flat, view.factor, view.constant)
    labels = list(map(table.label, range(len(table.lower))))
    program.column_names = _identifiers(labels + ["aux"] * (len(program.matrix.cost) - len(labels)))
    titles = [" ".join([each.name or "row", *map(str, each.labels.values())]) for each in members]
    program.row_names = _identifiers(titles[at] if at >= 0 else "aux" for at in program.sources)
    content = program.written(kind)
    write_whole(path, gzip.compress(content) if is_packed else content, overwrite=overwrite)


def _identifiers(names: Iterable[str]) -> list[str]:
    """Distinct names of ASCII letters, digits and underscores, which neither format can misread."""
    uses: dict[str, int] = {}
    for name in names:
        plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
        stem = "_".join(re.findall(r"\w+", plain))[:_LONGEST_NAME] or "_"
        stem = chosen = "_" + stem if _RESERVED.match(stem) else stem
        while chosen in uses:
            uses[stem] += 1
            chosen = f"{stem}_{uses[stem]}"
        uses[chosen] = 1
    return list(uses)


def read_program(path: str | Path) -> Model:
    """The model in an MPS or LP file. Its variables are in `declared`, and each row is a rule."""
    kind, is_packed = _required_format(path)
    content = read_bytes(path)
    backend: Any = load_backend("highs")
    try:
        text = (gzip.decompress(content) if is_packed else content).decode("utf-8-sig")
        return _model(backend.read_program_file(text, kind), str(path))
    except UnicodeDecodeError:
        raise ModelError(f"{path} is not UTF-8 text") from None
    except (gzip.BadGzipFile, EOFError, zlib.error, ModelError) as error:
        raise ModelError(escaped(f"cannot read {path}: {error}")) from None


def _model(program: Any, file: str) -> Model:
    for name in filter(_MISREAD.search, program.column_names):
        raise ModelError(f"{name!r} would be read as one name: write a minus as `-`, and no NUL")
    model = Model()
    guess = program.bound_integers()
    columns = zip(program.column_names, program.columns(), strict=True)
    costs: dict[int, float] = {}
    variables: list[Any] = []
    rules: list[Constraint] = []
    for at, (name, (low, high, is_whole, cost)) in enumerate(columns):
        if cost:
            costs[at] = cost
        may_be_zero = at in program.semi_continuous
        least, most = (min(low, 0), max(high, 0)) if may_be_zero else (low, high)
        ends = (math.ceil(least), math.floor(most)) if is_whole else (least, most)
        if ends[0] > ends[1]:
            raise ModelError(f"{name} has no value between its bounds {low:g} and {high:g}")
        if is_whole and ends == (0, 1):
            variables.append(model.bool_var(name))
        else:
            declare: Any = model.int_var if is_whole else model.real_var
            variables.append(declare(*ends, name))
        if may_be_zero:
            x = variables[-1]
            rules.append(Constraint((x == 0) | ((x >= low) & (x <= high)), name, file, 0))
    zero = None
    for name, (places, weights, low, high) in zip(program.row_names, program.rows(), strict=True):
        total = _sum(model, variables, places, weights)
        numbers = [each for each in (*weights, low, high) if math.isfinite(each)]
        if any(each != round(each, EXACT_PLACES) for each in numbers) and not is_continuous(total):
            zero = model.real_var(0, 0, "_zero") if zero is None else zero
            total = total + zero
        if low == high:
            rules.append(Constraint(total == low, name, file, 0))
        if -math.inf < low != high:
            rules.append(Constraint(total >= low, name, file, 0))
        if low != high < math.inf:
            rules.append(Constraint(total <= high, name, file, 0))
    model.adopt(rules)
    if costs or program.offset:
        total = _sum(model, variables, list(costs), list(costs.values()))
        (model.maximize if program.is_maximised else model.minimize)(total + program.offset)
    if guess is not None:
        model.mark_guess(guess[0], spares_optimum=guess[1])
    return model


def _sum(model: Model, variables: list[Expr], places: list[int], weights: list[float]) -> Any:
    table, factors = model._draft.table, list(map(number, weights))
    if places and set(map(type, factors)) == {int} and table.reals.keys().isdisjoint(places):
        return variable_sums(table, [places], [factors], [0])[0]
    return RealExpr(LINEAR, [variables[place] for place in places], factors, 0)
