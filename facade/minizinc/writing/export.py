"""Writes a model as a standalone MiniZinc file."""

from __future__ import annotations

import json
from collections.abc import Iterator

from unanim.errors import GuessError
from unanim.expressions.arrays.axes import member_name
from unanim.expressions.base import BoolExpr
from unanim.expressions.traversal import conjuncts
from unanim.flat import SearchAdvice
from unanim.minizinc.writing.expressions import NoNotationError, Notation
from unanim.minizinc.writing.names import Names, comment
from unanim.minizinc.writing.objective import Objective
from unanim.minizinc.writing.rows import RowWriter
from unanim.modelling.members import named_members
from unanim.modelling.problem import Problem

_SUGGESTED = "annotation unanim_suggested(ann: search);  % A solver may ignore this search."


def export(problem: Problem) -> str:
    if problem.guess is not None:
        raise GuessError(
            f"MiniZinc would take a guessed bound for a real one: {problem.guess.note}. Give the "
            "variable bounds in its own file, or accept the guess with `mark_guess(None)`"
        )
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

    objective = Objective(problem.levels(), notation)
    rows = RowWriter(problem.table, names, lowered, objective.lowered)
    goal = objective.goal(rows.costs, is_shown=problem.distinct_on is None)
    annotations = [*_annotations(problem, names), *goal.annotations]
    sections = [
        sorted({*notation.includes, *rows.preamble}),
        [*notation.functions, *[_SUGGESTED] * bool(problem.suggestions)],
        list(names.declarations(problem.distinct_on)),
        written,
        [*labels, *rows.declarations, *rows.constraints],
        goal.declarations,
        [" ".join(["solve", *(f":: {each}" for each in annotations), f"{goal.text};"])],
    ]
    return "\n\n".join("\n".join(lines).strip() for lines in sections if lines) + "\n"


def _annotations(problem: Problem, names: Names) -> Iterator[str]:
    if problem.advice:
        yield _search(problem.advice, names)
    if problem.suggestions:
        yield f"unanim_suggested({_search(problem.suggestions, names)})"
    if problem.restarts is not None:
        sequence, failures, growth = problem.restarts
        arguments = {"none": "", "geometric": f"({growth!r}, {failures})"}
        yield f"restart_{sequence}{arguments.get(sequence, f'({failures})')}"
    booleans = {id: value for id, value in problem.hint.items() if id in names.booleans}
    integers = {id: value for id, value in problem.hint.items() if id not in booleans}
    starts = [
        f"warm_start([{', '.join(names.of_variable[id] for id in hint)}], {json.dumps(values)})"
        for hint, values in (
            (integers, list(integers.values())),
            (booleans, list(map(bool, booleans.values()))),
        )
        if hint
    ]
    if starts:
        yield starts[0] if len(starts) == 1 else f"warm_start_array([{', '.join(starts)}])"


def _search(phases: list[SearchAdvice], names: Names) -> str:
    searches = [
        f"{'bool' if names.booleans.issuperset(phase.variables) else 'int'}_search("
        f"{names.listed(phase.variables)}, {phase.variable_order}, indomain_{phase.value_order})"
        for phase in phases
    ]
    return searches[0] if len(searches) == 1 else f"seq_search([{', '.join(searches)}])"
