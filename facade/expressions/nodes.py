"""The nodes of sums, comparisons and logic."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Final, TypeAlias, final

from unanim.errors import ModelError
from unanim.expressions.base import BoolExpr, Expr, Fractional, operators
from unanim.expressions.numbers import LIMIT, described, integer, number, plain, times

Recipe: TypeAlias = tuple[Callable[..., Expr], tuple[Any, ...]]

_FOREIGN: Final = "this uses a variable from another model: make every variable with the same Model"

LINEAR: Final = "linear"
# Two real values are equal if they differ by at most this, plus this share of the largest term.
TOLERANCE: Final = 1e-6
RELATIVE_TOLERANCE: Final = 1e-12


def common_owner(first: object, second: object) -> object:
    if first is second or second is None:
        return first
    if first is None or first in getattr(second, "ancestors", ()):
        return second
    if second in getattr(first, "ancestors", ()):
        return first
    raise ModelError(_FOREIGN)


def require_owner(table: object, owner: object) -> None:
    """Refuse variables that are neither the table's own nor inherited."""
    if common_owner(table, owner) is not table:
        raise ModelError(_FOREIGN)


def summary(operands: list[Expr]) -> tuple[object, int, int]:
    """The owner, size and nesting of a node one level above these operands."""
    owner: object = None
    size = 1
    nesting = 0
    for operand in operands:
        if isinstance(operand, RealExpr):
            raise _not_integer(operand)
        owner = common_owner(owner, operand.owner)
        size += operand.size
        nesting = max(nesting, operand.nesting)
    return owner, size, nesting + 1


@final
class Constant(Expr):
    def __init__(self, value: int) -> None:
        super().__init__(value, value, None, 0, 0)

    def recipe(self, operands: list[Any]) -> Recipe:
        return Constant, (self.lower,)


@final
class BoolConstant(BoolExpr):
    def __init__(self, value: bool) -> None:
        super().__init__(int(value), int(value), None, 0, 0)

    def recipe(self, operands: list[Any]) -> Recipe:
        return BoolConstant, (self.lower == 1,)


def is_constant(node: Expr) -> bool:
    return node.size == 0 and node.id < 0


@final
class Scaled(Expr):
    """`factor * operand + offset`."""

    def __init__(self, operand: Expr, factor: int, offset: int) -> None:
        first = times(factor, operand.lower) + offset
        last = times(factor, operand.upper) + offset
        if factor < 0:
            first, last = last, first
        super().__init__(first, last, operand.owner, operand.size + 1, operand.nesting)
        self.operand = operand
        self.factor = factor
        self.offset = offset

    def operands(self) -> list[Expr]:
        return [self.operand]

    def recipe(self, operands: list[Any]) -> Recipe:
        return Scaled, (operands[0], self.factor, self.offset)


@final
class Addition(Expr):
    """`left + factor * right`."""

    def __init__(self, left: Expr, right: Expr, factor: int) -> None:
        if isinstance(right, Scaled) and right.offset == 0:
            # One object fewer for each term: most of building is the garbage collector's time.
            factor = times(factor, right.factor)
            right = right.operand
        super().__init__(
            left.lower + times(factor, right.lower if factor > 0 else right.upper),
            left.upper + times(factor, right.upper if factor > 0 else right.lower),
            common_owner(left.owner, right.owner),
            left.size + right.size + 1,
            max(left.nesting, right.nesting),
        )
        self.left = left
        self.right = right
        self.factor = factor

    def operands(self) -> list[Expr]:
        return [self.left, self.right]

    def recipe(self, operands: list[Any]) -> Recipe:
        return Addition, (operands[0], operands[1], self.factor)


@final
class Sum(Expr):
    def __init__(self, terms: list[Expr]) -> None:
        owner, size, nesting = summary(terms)
        lower = upper = 0
        for term in terms:
            lower += term.lower
            upper += term.upper
        super().__init__(lower, upper, owner, size, nesting - 1)
        self.terms = terms

    def operands(self) -> list[Expr]:
        return self.terms

    def recipe(self, operands: list[Any]) -> Recipe:
        return Sum, (operands,)


@final
class Conditional(Expr):
    """`then` if the condition holds, else `otherwise`; the other branch may be undefined."""

    def __init__(self, condition: BoolExpr, then: Expr, otherwise: Expr) -> None:
        owner, size, nesting = summary([condition, then, otherwise])
        lower = min(then.lower, otherwise.lower)
        super().__init__(lower, max(then.upper, otherwise.upper), owner, size, nesting)
        self.condition = condition
        self.then = then
        self.otherwise = otherwise

    def operands(self) -> list[Expr]:
        return [self.condition, self.then, self.otherwise]

    def recipe(self, operands: list[Any]) -> Recipe:
        return Conditional, tuple(operands)


@final
class Comparison(BoolExpr):
    """False if either side is undefined."""

    def __init__(self, left: Expr, relation: int, right: Expr) -> None:
        super().__init__(
            0,
            1,
            common_owner(left.owner, right.owner),
            left.size + right.size + 1,
            max(left.nesting, right.nesting) + 1,
        )
        self.left = left
        self.relation = relation
        self.right = right
        # If decimals were scaled away: the sides and the relation as the user wrote them.
        self.unscaled: Any = None

    @property
    def written(self) -> tuple[Expr, int, Expr]:
        if self.unscaled is None:
            return self.left, self.relation, self.right
        left, relation, right = self.unscaled
        return left, relation, right

    def operands(self) -> list[Expr]:
        return [self.left, self.right]

    def recipe(self, operands: list[Any]) -> Recipe:
        return Comparison, (operands[0], self.relation, operands[1])


@final
class Negation(BoolExpr):
    def __init__(self, operand: BoolExpr) -> None:
        super().__init__(
            1 - operand.upper,
            1 - operand.lower,
            operand.owner,
            operand.size + 1,
            operand.nesting + 1,
        )
        self.operand = operand

    def operands(self) -> list[Expr]:
        return [self.operand]

    def recipe(self, operands: list[Any]) -> Recipe:
        return Negation, (operands[0],)


@final
class Junction(BoolExpr):
    """The conjunction (if `needs_all`) or disjunction of its members."""

    def __init__(self, needs_all: bool, members: list[BoolExpr]) -> None:
        owner: object = None
        size = 1
        nesting = 1
        for member in members:
            owner = common_owner(owner, member.owner)
            size += member.size
            chained = isinstance(member, Junction) and member.needs_all == needs_all
            nesting = max(nesting, member.nesting if chained else member.nesting + 1)
        super().__init__(0, 1, owner, size, nesting)
        self.needs_all: bool = needs_all
        self.members = members

    def operands(self) -> list[Expr]:
        return list(self.members)

    def recipe(self, operands: list[Any]) -> Recipe:
        return Junction, (self.needs_all, operands)


class RealExpr(Fractional):
    """An expression whose value need not be whole. Its `lower` and `upper` say nothing.

    If `operation` is `LINEAR`, it is `sum(weight * term) + constant`; else it is that function of
    its terms. Weights and constants are kept as they were given: int, float or Fraction.
    """

    def __init__(
        self, operation: str, terms: list[Expr], weights: list[Any], constant: Any
    ) -> None:
        owner: object = None
        size = 1
        nesting = 0
        continuous = False
        for term in terms:
            owner = common_owner(owner, term.owner)
            size += term.size
            nesting = max(nesting, term.nesting)
            continuous = continuous or is_continuous(term)
        super().__init__(0, 0, owner, size, nesting if operation == LINEAR else nesting + 1)
        self.operation = operation
        self.terms = terms
        self.weights = weights
        self.constant = constant
        # Whether real variables take part. If not, it is exact, and is scaled to integers.
        self.continuous: bool = continuous

    def operands(self) -> list[Expr]:
        return self.terms

    def recipe(self, operands: list[Any]) -> Recipe:
        return RealExpr, (self.operation, operands, self.weights, self.constant)


@final
class RealComparison(BoolExpr):
    """Sides that differ by no more than the tolerance are equal. False if either is undefined."""

    def __init__(self, left: Expr, relation: int, right: Expr) -> None:
        owner = common_owner(left.owner, right.owner)
        nesting = max(left.nesting, right.nesting) + 1
        super().__init__(0, 1, owner, left.size + right.size + 1, nesting)
        self.left = left
        self.relation = relation
        self.right = right

    def operands(self) -> list[Expr]:
        return [self.left, self.right]

    def recipe(self, operands: list[Any]) -> Recipe:
        return compare, (operands[0], self.relation, operands[1])


def is_continuous(node: Expr) -> bool:
    return isinstance(node, RealExpr) and node.continuous


def any_real(nodes: list[Expr]) -> bool:
    for node in nodes:  # noqa: SIM110
        if isinstance(node, RealExpr):
            return True
    return False


def constant_value(node: Expr) -> Any:
    """The number that a constant stands for; None for any other expression."""
    if isinstance(node, RealExpr):
        return node.constant if node.operation == LINEAR and not node.terms else None
    return node.lower if is_constant(node) else None


def real_constant(value: Any) -> RealExpr:
    return RealExpr(LINEAR, [], [], value)


def real_call(operation: str, terms: list[Expr]) -> RealExpr:
    return RealExpr(operation, terms, [], 0)


def real_product(left: Expr, right: Expr) -> RealExpr:
    factor, other = constant_value(left), right
    if factor is None:
        factor, other = constant_value(right), left
    if factor is None:
        return real_call("*", [left, right])
    return RealExpr(LINEAR, [other], [factor], 0)


def real_quotient(dividend: Expr, divisor: Expr) -> RealExpr:
    if constant_value(divisor) == 0:
        raise ModelError(f"`{dividend!r:.80}` is divided by zero")
    return real_call("/", [dividend, divisor])


def real_power(base: Expr, exponent: Expr) -> RealExpr:
    if constant_value(exponent) is None:
        raise ModelError(
            "a power that is not an integer's needs a constant exponent: "
            "write `cp.exp(y * cp.log(x))` for `x ** y`"
        )
    return real_call("**", [base, exponent])


def scale(operand: Expr, factor: int, offset: int) -> Expr:
    """`factor * operand + offset`, of any type."""
    if isinstance(operand, RealExpr):
        return RealExpr(LINEAR, [operand], [factor], offset)
    return Scaled(operand, factor, offset)


def add(left: Expr, right: Expr, factor: int) -> Expr:
    """`left + factor * right`, of any type."""
    if isinstance(left, RealExpr) or isinstance(right, RealExpr):
        return RealExpr(LINEAR, [left, right], [1, factor], 0)
    return Addition(left, right, factor)


def total(terms: list[Expr]) -> Expr:
    """The sum of terms of any type."""
    if any_real(terms):
        ones: list[Any] = [1]
        return RealExpr(LINEAR, terms, ones * len(terms), 0)
    return Sum(terms)


def compare(left: Expr, relation: int, right: Expr) -> BoolExpr:
    """A comparison of any two expressions; decimals and fractions are scaled away here."""
    if not isinstance(left, RealExpr) and not isinstance(right, RealExpr):
        return Comparison(left, relation, right)
    if is_continuous(left) or is_continuous(right):
        return RealComparison(left, relation, right)
    return operators().scaled_comparison(left, relation, right)


def _not_integer(node: Expr) -> ModelError:
    return ModelError(
        f"`{node!r:.80}` is not an integer, and only an integer can stand here: "
        "use a smaller unit, or tie it to an integer variable"
    )


def as_number(value: object) -> Expr:
    """As `as_expression`, but it need not be whole."""
    if isinstance(value, Expr):
        return value
    if type(value) is int:
        return Constant(value)
    if isinstance(plain(value), bool):
        return as_expression(value)
    constant = number(value)
    if type(constant) is int and abs(constant) <= LIMIT:
        return Constant(constant)
    return real_constant(constant)


def as_expression(value: object) -> Expr:
    """An integer expression as it is, or an integer constant as an expression."""
    if isinstance(value, Expr):
        if isinstance(value, RealExpr):
            raise _not_integer(value)
        return value
    if type(value) is int:
        return Constant(value)
    value = plain(value)
    if isinstance(value, bool):
        return BoolConstant(value)
    return Constant(integer(value))


def as_boolean(value: object) -> BoolExpr:
    """A constraint as it is, or a Python or NumPy Boolean as a constraint."""
    if isinstance(value, BoolExpr):
        return value
    value = plain(value)
    if isinstance(value, bool):
        return BoolConstant(value)
    constraint = value.as_constraint() if isinstance(value, Expr) else None
    if constraint is not None:
        return constraint
    if isinstance(value, (Expr, int)):
        kind = "a number" if isinstance(value, RealExpr) else "an integer"
        raise ModelError(
            f"`{value!r:.80}` is {kind} where a Boolean is needed: compare it, as in `x != 0`, "
            "and put comparisons in parentheses around `&`, `|`, `^` and `~`, as in "
            "`(x == 1) | (y == 2)`"
        )
    raise ModelError(f"expected a constraint, not {described(value)}")
