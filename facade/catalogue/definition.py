"""The base classes of global constraints and functions.

A definition is a stateless class whose one instance is the public function. Its `__call__` checks
and converts what the user passed, and hands it to `node`. Those arguments must be valid for
`__call__` again, since expressions print that way. An argument is an expression, a `list` of
expressions or of lists, or else hashable plain data (so constants go in tuples).

The other methods receive the same arguments: `check` with each expression replaced by its value,
and those with a context with each replaced by one that is always defined and cheap to repeat.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any, ClassVar

from unanim.expressions.base import BoolExpr, Expr
from unanim.expressions.calls import ConstraintCall, FunctionCall
from unanim.flat import Row

_BUILT_IN = "unanim.catalogue."

Relation = Callable[[Expr, Expr], BoolExpr]


class Definition:
    name: ClassVar[str]
    """The name of the public function."""

    @property
    def is_built_in(self) -> bool:
        return type(self).__module__.startswith(_BUILT_IN)

    def restricted(self, *arguments: Any, **options: Any) -> Sequence[Any]:
        """`(context, ...)`: the positional arguments that `row` and `decompose` are to get.

        Use `context.within` here for arguments that must lie in a range.
        """
        return arguments[1:]

    def row(self, *arguments: Any, **options: Any) -> Row | None:
        """`(context, ...)`: a `context.row(...)` to offer to the back end, if there is one."""
        return None

    def __repr__(self) -> str:
        return f"<global {self.name}>"

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    def __hash__(self) -> int:
        return hash(self.name)


class GlobalConstraint(Definition):
    """A constraint that works posted, negated and reified on every back end."""

    def node(self, *arguments: Any, **options: Any) -> BoolExpr:
        return ConstraintCall(self, list(arguments), options)

    def check(self, *arguments: Any, **options: Any) -> bool:
        """Whether it holds for these values."""
        raise NotImplementedError(f"{type(self).__name__} defines no `check`")

    def decompose(self, *arguments: Any, **options: Any) -> Iterable[object]:
        """`(context, ...)`: constraints that all hold exactly if this one does.

        These may be negated. So whatever gives auxiliaries their values goes to `context.define`
        instead, and must leave each exactly one value, even where this constraint is false.
        If `context.posted`, that matters only where it is true.
        """
        raise NotImplementedError(f"{type(self).__name__} defines no `decompose`")

    def violation(self, *arguments: Any, **options: Any) -> BoolExpr | None:
        """`(context, ...)`: a constraint that some values of new auxiliaries satisfy exactly if
        this one is false. Where nothing is counted, it replaces the negated decomposition.
        """
        return None


class GlobalFunction(Definition):
    """An integer function that works in any expression on every back end."""

    def node(self, *arguments: Any, **options: Any) -> Expr:
        return FunctionCall(self, list(arguments), options)

    def bounds(self, *arguments: Any, **options: Any) -> tuple[int, int]:
        """A range that holds every value, given the arguments' `lower` and `upper`."""
        raise NotImplementedError(f"{type(self).__name__} defines no `bounds`")

    def check(self, *arguments: Any, **options: Any) -> int | None:
        """Its value for these values; None if it is undefined there."""
        raise NotImplementedError(f"{type(self).__name__} defines no `check`")

    def decompose(self, *arguments: Any, **options: Any) -> Expr | int:
        """`(context, ...)`: an equal expression, over auxiliaries from the context if need be."""
        raise NotImplementedError(f"{type(self).__name__} defines no `decompose`")

    def compared(self, *arguments: Any, **options: Any) -> BoolExpr | None:
        """`(relation, other, ...)`: a constraint equal to `relation(this, other)`, if there is one
        that needs no auxiliary. It gets the user's own arguments, and is false if any is undefined.
        """
        return None

    def is_boolean(self, *arguments: Any, **options: Any) -> bool:
        """Whether a call may also stand as a constraint, which holds if its value is 1."""
        return False


def built_in_definitions() -> dict[str, Any]:
    """Our own globals and operators, by name."""
    found, classes = {}, [Definition]
    while classes:
        each = classes.pop()
        classes += each.__subclasses__()
        if each.__module__.startswith(_BUILT_IN) and hasattr(each, "name"):
            found[each.name] = each()
    return found
