"""Writes a model as a standalone MiniZinc file."""

from __future__ import annotations

from collections.abc import Iterator

from unanim.expressions.base import BoolExpr
from unanim.expressions.nodes import is_continuous
from unanim.expressions.traversal import conjuncts
from unanim.labels.members import member_name, named_members
from unanim.minizinc.writing.expressions import NoNotationError, Notation
from unanim.minizinc.writing.names import Names, comment
from unanim.minizinc.writing.rows import RowWriter
from unanim.modelling.problem import Problem
from unanim.reals.scaling import scaled


def export(problem: Problem) -> str:
    names = Names(problem.table)
    notation = Notation(names)
    lowered: list[BoolExpr] = []
    labels: dict[str, None] = {}
    written: list[str] = []
    last = None
    for name, cell, constraint in named_members(problem):
        for part in conjuncts(constraint):
            try:
                text = notation.constraint(part)
            except NoNotationError:
                lowered.append(part)
                labels.update({comment(name): None} if name else {})
                continue
            if name != last:
                written += ["", comment(name)] if name else [""]
                last = name
            remark = f"  {comment(member_name(None, cell))}" if cell else ""
            written.append(f"constraint {text};{remark}")

    cost, lowered_cost = "", None
    if problem.objective is not None:
        is_real = is_continuous(problem.objective)
        whole, scale = (problem.objective, 1) if is_real else scaled(problem.objective)
        if scale > 1:
            written += ["", comment(f"The objective is multiplied by {scale}, to make it whole.")]
        try:
            cost = notation.real(whole) if is_real else notation.integer(whole)
        except NoNotationError:
            lowered_cost = whole
    rows = RowWriter(problem.table, names, lowered, lowered_cost)
    goal = f"{problem.sense} {cost or rows.cost}" if problem.sense else "satisfy"
    sections = [
        [comment(f"Solutions may be missing: {problem.guess.note}")] if problem.guess else [],
        sorted({*notation.includes, *rows.preamble}),
        list(notation.functions),
        list(names.declarations(problem.distinct_on)),
        written,
        [*labels, *rows.declarations, *rows.constraints],
        [" ".join(["solve", *_annotations(problem, names), f"{goal};"])],
    ]
    return "\n\n".join("\n".join(lines).strip() for lines in sections if lines) + "\n"


def _annotations(problem: Problem, names: Names) -> Iterator[str]:
    searches = [
        f"{'bool' if names.booleans.issuperset(advice.variables) else 'int'}_search("
        f"{names.listed(advice.variables)}, {advice.variable_order}, indomain_{advice.value_order})"
        for advice in problem.advice
    ]
    if searches:
        yield (
            f":: {searches[0]}" if len(searches) == 1 else f":: seq_search([{', '.join(searches)}])"
        )
    if problem.hint:
        cells = ", ".join(names.of_variable[id] for id in problem.hint)
        yield f":: warm_start([{cells}], {list(problem.hint.values())})"
