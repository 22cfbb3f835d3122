"""Rows that make one variable a function of others."""

from typing import ClassVar, final

from unanim.native.rows.base import DATA, VARIABLES, Row


class Function(Row):
    result: int

    def inputs(self) -> list[int]:
        return self.scope()[:-1]


@final
class Product(Function):
    kind: ClassVar = "product"
    roles: ClassVar = {"left": VARIABLES, "right": VARIABLES, "result": VARIABLES}

    def __init__(self, left: int, right: int, result: int) -> None:
        self.left = left
        self.right = right
        self.result = result


class Division(Function):
    roles: ClassVar = {"dividend": VARIABLES, "divisor": VARIABLES, "result": VARIABLES}

    def __init__(self, dividend: int, divisor: int, result: int) -> None:
        self.dividend = dividend
        self.divisor = divisor
        self.result = result


@final
class Quotient(Division):
    kind: ClassVar = "quotient"


@final
class Remainder(Division):
    kind: ClassVar = "remainder"


@final
class Absolute(Function):
    kind: ClassVar = "absolute"
    roles: ClassVar = {"operand": VARIABLES, "result": VARIABLES}

    def __init__(self, operand: int, result: int) -> None:
        self.operand = operand
        self.result = result


@final
class WorkingTime(Function):
    kind: ClassVar = "working_time"
    roles: ClassVar = {"time": VARIABLES, "opens": DATA, "closes": DATA, "result": VARIABLES}

    def __init__(self, time: int, opens: list[int], closes: list[int], result: int) -> None:
        self.time = time
        self.opens = opens
        self.closes = closes
        self.result = result


class Extremum(Function):
    roles: ClassVar = {"variables": VARIABLES, "offsets": DATA, "result": VARIABLES}

    def __init__(self, variables: list[int], offsets: list[int], result: int) -> None:
        self.variables = variables
        self.offsets = offsets
        self.result = result

    def sign(self) -> int:
        """The factor that makes it a maximum."""
        return 1 if isinstance(self, Maximum) else -1


@final
class Maximum(Extremum):
    kind: ClassVar = "maximum"


@final
class Minimum(Extremum):
    kind: ClassVar = "minimum"


class Indexed(Function):
    """The result is the item of a list at `index`."""

    index: int


@final
class Element(Indexed):
    kind: ClassVar = "element"
    roles: ClassVar = {"index": VARIABLES, "variables": VARIABLES, "result": VARIABLES}

    def __init__(self, index: int, variables: list[int], result: int) -> None:
        self.index = index
        self.variables = variables
        self.result = result


@final
class Lookup(Indexed):
    kind: ClassVar = "lookup"
    roles: ClassVar = {"index": VARIABLES, "values": DATA, "result": VARIABLES}

    def __init__(self, index: int, values: list[int], result: int) -> None:
        self.index = index
        self.values = values
        self.result = result
