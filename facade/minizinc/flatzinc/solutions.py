"""Writes a solution in FlatZinc's output format."""

from __future__ import annotations

from collections.abc import Sequence

from unanim.minizinc.flatzinc.items import Output

SEPARATOR = "----------"


class Layout:
    """The text of any solution, with a gap for each variable."""

    def __init__(self, outputs: list[Output]) -> None:
        self._gaps: list[tuple[int, bool]] = []
        lines = []
        for name, index_sets, terms in outputs:
            self._gaps += [(term.id, term.is_boolean) for term in terms if term.scale]
            text = ", ".join(
                "{}" if term.scale else _literal(term.shift, term.is_boolean) for term in terms
            )
            if index_sets:
                sets = "".join(f"{each.start}..{each.stop - 1}, " for each in index_sets)
                text = f"array{len(index_sets)}d({sets}[{text}])"
            lines.append(f"{name} = {text};\n")
        self._template = "".join(lines)

    def text(self, values: Sequence[int]) -> str:
        return self._template.format(*[_literal(values[id], boolean) for id, boolean in self._gaps])


def _literal(value: int, is_boolean: bool) -> str:
    return ("true" if value else "false") if is_boolean else str(value)
