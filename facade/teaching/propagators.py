"""Constraints that the user defines by a propagator in plain Python."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import partial
from itertools import product
from math import prod
from typing import Any

from unanim.catalogue.context import Context
from unanim.catalogue.definition import GlobalConstraint
from unanim.catalogue.sequences.predicate import MOST_COMBINATIONS
from unanim.catalogue.sequences.table import table
from unanim.errors import ModelError, UnsupportedError
from unanim.expressions.arguments import is_many
from unanim.expressions.base import BoolExpr
from unanim.expressions.choices import ChoiceVar
from unanim.expressions.nodes import as_expression
from unanim.expressions.numbers import integer
from unanim.flat import Row

_MOST_LISTED = 16_384

Names = tuple[tuple[int, Hashable], ...]
Layout = Names | list[Any]
"""For a variable, the codes of its named values, if any; for an array, a list of layouts."""


class _WipeOut(BaseException):
    """Leaves a propagator as soon as a domain is empty."""


class Domain:
    """A variable's remaining values, in order. Removing the last one fails the propagator."""

    __slots__ = ("_codes", "_names")

    def __init__(self, codes: Sequence[int], names: Names = ()) -> None:
        self._codes = codes
        self._names = dict(names)

    @property
    def min(self) -> int:
        return self._numbers()[0]

    @property
    def max(self) -> int:
        return self._numbers()[-1]

    @property
    def fixed(self) -> bool:
        return self._codes[0] == self._codes[-1]

    @property
    def value(self) -> Any:
        if not self.fixed:
            raise ModelError("this domain has several values: test `.fixed` before `.value`")
        return next(iter(self))

    def __len__(self) -> int:
        return len(self._codes)

    def __iter__(self) -> Iterator[Any]:
        return map(self._names.__getitem__, self._codes) if self._names else iter(self._codes)

    def __contains__(self, value: object) -> bool:
        return value in list(self) if self._names else integer(value) in self._codes

    def at_least(self, bound: int) -> None:
        self._become(self._codes[bisect_left(self._numbers(), integer(bound)) :])

    def at_most(self, bound: int) -> None:
        self._become(self._codes[: bisect_right(self._numbers(), integer(bound))])

    def fix(self, value: object) -> None:
        self.keep([value])

    def keep(self, values: Iterable[Any]) -> None:
        """Remove all values but these."""
        if self._names:
            wanted = set(values)
            self._become([code for code in self._codes if self._names[code] in wanted])
            return
        codes = self._codes
        present = codes if isinstance(codes, range) else set(codes)
        self._become(sorted(value for value in set(map(integer, values)) if value in present))

    def remove(self, value: Any) -> None:
        """A range of more than 16,384 values loses only its ends."""
        codes = self._codes
        if value not in self:
            return
        place = list(self).index(value) if self._names else bisect_left(codes, value)
        if place == 0:
            self._become(codes[1:])
        elif codes[place] == codes[-1]:
            self._become(codes[:-1])
        elif not (isinstance(codes, range) and codes[_MOST_LISTED:]):
            self._become([*codes[:place], *codes[place + 1 :]])

    def _numbers(self) -> Sequence[int]:
        if self._names:
            raise ModelError("named values have no order: use `keep`, `remove` and `fix`")
        return self._codes

    def _become(self, codes: Sequence[int]) -> None:
        if not codes:
            raise _WipeOut
        if len(codes) < len(self._codes):
            self._codes = codes

    def __repr__(self) -> str:
        return f"<Domain {list(self) if self._names else self._codes}>"


class _Data:
    """A keyword argument that is not known to be hashable; it equals only itself."""

    def __init__(self, value: object) -> None:
        self.value = value

    def __repr__(self) -> str:
        return repr(self.value)


class _Propagated(GlobalConstraint):
    """One use of a propagator. It holds for those values that the function leaves alone."""

    def __init__(self, propagator: Propagator, layout: list[Layout]) -> None:
        self.name = propagator.__name__  # type: ignore[misc]
        self.propagator = propagator
        self.layout = layout

    def prune(
        self, data: dict[str, Any], domains: list[Sequence[int]]
    ) -> list[Sequence[int]] | None:
        made: list[Domain] = []
        arguments = _arranged(self.layout, iter(domains), made)
        keywords = {key: item.value if type(item) is _Data else item for key, item in data.items()}
        try:
            verdict = self.propagator.function(*arguments, **keywords)
        except _WipeOut:
            return None
        except Exception as error:
            raise ModelError(
                f"the propagator {self.name} failed on {arguments!r:.200}: "
                f"{type(error).__name__}: {error}"
            ) from error
        return [domain._codes for domain in made] if verdict is None or verdict else None

    def check(self, /, *arguments: Any, **data: Any) -> bool:
        return self.prune(data, [(value,) for value in _leaves(arguments)]) is not None

    def row(self, context: Context, /, *arguments: Any, **data: Any) -> Row:
        variables = context.variables(_leaves(arguments))
        return context.row("custom", variables=variables, prune=partial(self.prune, data))

    def decompose(
        self, context: Context, /, *arguments: Any, **data: Any
    ) -> Iterator[BoolExpr | bool]:
        items = _leaves(arguments)
        domains = list(map(context.domain, items))
        if prod(len(domain[: MOST_COMBINATIONS + 1]) for domain in domains) > MOST_COMBINATIONS:
            raise UnsupportedError(
                f"the propagator {self.name} would need a table of more than "
                f"{MOST_COMBINATIONS:,} combinations: post it unconditionally, on `native`"
            )
        rows = [row for row in product(*domains) if self.check(*row, **data)]
        yield table(items, rows) if items else bool(rows)


def _leaves(items: Iterable[Any]) -> list[Any]:
    return [leaf for item in items for leaf in (_leaves(item) if type(item) is list else [item])]


def _arranged(layout: Layout, domains: Iterator[Sequence[int]], made: list[Domain]) -> Any:
    if isinstance(layout, list):
        return [_arranged(inner, domains, made) for inner in layout]
    made.append(Domain(next(domains), layout))
    return made[-1]


def _converted(item: Any) -> tuple[Any, Layout]:
    if isinstance(item, ChoiceVar):
        return item.code, tuple(item.named.items())
    if not is_many(item):
        return as_expression(item), ()
    pairs = list(map(_converted, item))
    return [pair[0] for pair in pairs], [pair[1] for pair in pairs]


class Propagator:
    """Call it with variables, expressions and arrays of them to make a constraint."""

    def __init__(self, function: Callable[..., object]) -> None:
        if not callable(function):
            raise ModelError(f"cp.propagator takes a function, not `{function!r:.80}`")
        self.function = function
        self.__name__: str = getattr(function, "__name__", "propagator")
        self.__doc__ = function.__doc__

    def __call__(self, *arguments: object, **data: Any) -> BoolExpr:
        converted = list(map(_converted, arguments))
        items, layout = ([pair[side] for pair in converted] for side in (0, 1))
        options = {
            key: item if type(item) in (int, str) else _Data(item) for key, item in data.items()
        }
        return _Propagated(self, layout).node(*items, **options)

    def __reduce__(self) -> tuple[Any, ...]:
        """As a decorator it takes the function's name, under which pickle would look for that."""
        import cloudpickle

        return _unpickled, (cloudpickle.dumps(self.function),)


def _unpickled(function: bytes) -> Propagator:
    import cloudpickle

    return Propagator(cloudpickle.loads(function))


def propagator(function: Callable[..., object]) -> Propagator:
    """Turn a function that narrows a `Domain` for each of its arguments into a constraint.

    It fails by emptying a domain or returning False, and must do so for fixed values that break
    the constraint. Keyword arguments reach it unchanged.
    """
    return Propagator(function)
