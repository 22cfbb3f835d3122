"""The table of constraints that FlatZinc may call, and the conversion of their arguments."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from operator import attrgetter
from typing import Any, NamedTuple, TypeVar

from unanim.catalogue.sequences.rows import IndexedRows, shared_rows
from unanim.errors import ModelError
from unanim.expressions.base import BoolExpr, Expr
from unanim.expressions.nodes import Comparison, Junction, Negation
from unanim.expressions.relations import EQ
from unanim.minizinc.flatzinc.items import Term, Values

Build = TypeVar("Build", bound=Callable[..., BoolExpr])

_is_real = attrgetter("is_real")


def _values(argument: object) -> Values:
    if not isinstance(argument, range | tuple):
        raise TypeError
    return argument


def _terms(argument: list[Term]) -> list[Term]:
    if type(argument) is not list or True in map(_is_real, argument):
        raise TypeError
    return argument


def _items(argument: list[Term]) -> list[Expr] | tuple[int, ...]:
    """Padded at the front, so that an index that counts from 1 needs no shifted copy."""
    padded = _terms(argument)[:1] + argument
    if any(term.scale for term in argument):
        return [term.expression for term in padded]
    return tuple(term.shift for term in padded)


def _rows(argument: list[Term]) -> Callable[[int], IndexedRows]:
    """Cuts the cells into rows of a given width, once for all the constraints that share them."""
    cells = [term.number for term in argument]

    @cache
    def of_width(width: int) -> IndexedRows:
        if not width or len(cells) % width:
            raise ModelError(f"{len(cells)} cells do not make rows of {width}")
        return shared_rows(zip(*[iter(cells)] * width, strict=True))

    return of_width


class Type(NamedTuple):
    """`convert` raises `TypeError` or `AttributeError` for an argument of another type."""

    name: str
    convert: Callable[[Any], Any]


TYPES = {
    "n": Type("int", attrgetter("number")),
    "i": Type("var int", attrgetter("integer")),
    "b": Type("var bool", attrgetter("boolean")),
    "f": Type("var float", attrgetter("real")),
    "F": Type("array of var float", lambda terms: [term.real for term in terms]),
    "s": Type("set of int", _values),
    "N": Type("array of int", lambda terms: [term.number for term in terms]),
    "R": Type("array of int", _rows),
    "I": Type("array of var int", lambda terms: [term.integer for term in terms]),
    "B": Type("array of var bool", lambda terms: [term.boolean for term in terms]),
    "T": Type("array of variables", _terms),
    "E": Type("array", _items),
}


class Predicate(NamedTuple):
    types: list[Type]
    build: Callable[..., BoolExpr]
    converters: list[Callable[[Any], Any]]
    shares_arrays: bool
    """Whether it pays to convert a long array only once for all the calls that name it."""


PREDICATES: dict[str, dict[int, Predicate]] = {}
"""By name, and then by the number of arguments."""


def predicate(name: str, signature: str) -> Callable[[Build], Build]:
    """Register a constraint, with its reified and half-reified forms.

    The signature has one key of `TYPES` for each argument.
    """

    def register(build: Build) -> Build:
        def reified(*arguments: Any) -> BoolExpr:
            return Comparison(arguments[-1], EQ, build(*arguments[:-1]))

        def implied(*arguments: Any) -> BoolExpr:
            return Junction(False, [Negation(arguments[-1]), build(*arguments[:-1])])

        _enter(name, signature, build)
        _enter(f"{name}_reif", signature + "b", reified)
        _enter(f"{name}_imp", signature + "b", implied)
        return build

    return register


def connective(name: str, signature: str) -> Callable[[Build], Build]:
    """Register a constraint whose reified form also goes by the plain name."""

    def register(build: Build) -> Build:
        predicate(name, signature)(build)
        PREDICATES[name].update(PREDICATES[f"{name}_reif"])
        return build

    return register


def _enter(name: str, signature: str, build: Callable[..., BoolExpr]) -> None:
    types = [TYPES[code] for code in signature]
    # A weighted sum reads all its terms in any case.
    shares_arrays = not signature.removeprefix("NT").islower()
    PREDICATES.setdefault(name, {})[len(types)] = Predicate(
        types, build, [kind.convert for kind in types], shares_arrays
    )
