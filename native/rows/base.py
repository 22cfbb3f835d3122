"""What every function and global constraint can do, given the roles of its arguments."""

from collections.abc import Callable
from typing import Any, ClassVar, Final

from mypy_extensions import mypyc_attr

VARIABLES: Final = 0
"""The role of a variable, or of a list of them."""
LITERALS: Final = 1
DATA: Final = 2


@mypyc_attr(allow_interpreted_subclasses=True)
class Row:
    """A constraint other than a linear row or a clause. Each kind is a subclass.

    `roles` names its arguments, which are its attributes and the parameters of both its
    constructor and its function `post_<kind>`.
    """

    kind: ClassVar[str] = ""
    roles: ClassVar[dict[str, int]] = {}

    def arguments(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.roles}

    def variables_in(self, name: str) -> list[int]:
        role = self.roles[name]
        if role == DATA:
            return []
        argument = getattr(self, name)
        items: list[int] = [argument] if isinstance(argument, int) else list(argument)
        return [max(literal, ~literal) for literal in items] if role == LITERALS else items

    def scope(self) -> list[int]:
        """Its variables, those of its literals included. One may stand in it twice."""
        scope: list[int] = []
        for name in self.roles:
            scope += self.variables_in(name)
        return scope

    def renamed(self, variable: Callable[[int], int], literal: Callable[[int], int]) -> "Row":
        """A new row of this kind, over the variables and literals that the functions give."""
        arguments = self.arguments()
        for name, role in self.roles.items():
            if role != DATA:
                rename = literal if role == LITERALS else variable
                old = arguments[name]
                arguments[name] = rename(old) if isinstance(old, int) else list(map(rename, old))
        return type(self)(**arguments)
