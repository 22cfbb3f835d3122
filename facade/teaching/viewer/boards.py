"""Finds the picture that suits a model, from its structure alone."""

from __future__ import annotations

from itertools import combinations, product
from math import isqrt, prod
from typing import Any

import numpy as np

from unanim.errors import ModelError
from unanim.evaluator import NONE_FOUND, Evaluator
from unanim.modelling.problem import Problem
from unanim.teaching.network import split

Board = dict[str, Any]

MOST_QUEENS = 64
MOST_VERTICES = 200
MOST_EDGES = 3000
_NEEDS = {
    "queens": f"an array of 2 to {MOST_QUEENS} variables, each with as many values",
    "grid": "a two-dimensional array of variables",
    "graph": f"at most {MOST_VERTICES} variables and {MOST_EDGES:,} pairs that share a constraint",
}


def board_for(problem: Problem, kind: str) -> Board | None:
    if kind not in ("auto", "none", *_NEEDS):
        raise ModelError(f"board must be one of auto, none, {', '.join(_NEEDS)}, not {kind!r:.80}")
    if kind == "none":
        return None
    finders = {"queens": _queens, "grid": _grid, "graph": _graph}
    if kind == "auto":
        return next(filter(None, (find(problem, False) for find in finders.values())), None)
    board = finders[kind](problem, True)
    if board is None:
        raise ModelError(f"the board `{kind}` needs {_NEEDS[kind]}")
    return board


def _arrays(problem: Problem) -> list[tuple[list[int], Any]]:
    table = problem.table
    return [
        (list(range(start, start + prod(declaration[1]))), declaration[1])
        for start, declaration in zip(table.starts, table.declarations, strict=True)
    ]


def _queens(problem: Problem, is_asked: bool) -> Board | None:
    table = problem.table
    rows = [ids for ids, shape in _arrays(problem) if len(shape) == 1]
    for ids in [*rows, list(range(len(table.lower)))]:
        if not 2 <= len(ids) <= MOST_QUEENS or len({table.domain(id) for id in ids}) > 1:
            continue
        if table.domain(ids[0])[len(ids) :] or len(table.domain(ids[0])) < len(ids):
            continue
        if is_asked or _attack(problem, ids):
            return {"kind": "queens", "cells": ids}
    return None


def _attack(problem: Problem, ids: list[int]) -> bool:
    """Whether the first of the variables is to the second and to the last as queens are."""
    parts = split(problem)
    values, assignment = problem.table.domain(ids[0]), problem.table.lower[:]
    for distance in {1, len(ids) - 1}:
        pair = [ids[0], ids[distance]]
        evaluator = Evaluator([part.expression for part in parts if part.scope == pair])
        for first, second in product(range(len(ids)), repeat=2):
            assignment[pair[0]], assignment[pair[1]] = values[first], values[second]
            is_safe = evaluator.first_violation([assignment]) == NONE_FOUND
            if is_safe == (abs(first - second) in (0, distance)):
                return False
    return True


def _grid(problem: Problem, is_asked: bool) -> Board | None:
    grids = [(ids, shape) for ids, shape in _arrays(problem) if len(shape) == 2 and ids]
    if not grids:
        return None
    ids, shape = max(grids, key=lambda grid: len(grid[0]))
    height, width = shape
    table, box = problem.table, isqrt(width)
    span = max(table.upper[id] for id in ids) - min(table.lower[id] for id in ids) + 1
    is_sudoku = height == width == box * box == span
    axes = (
        [axis.labels for axis in shape.axes] if hasattr(shape, "axes") else list(map(range, shape))
    )
    rows, columns = ([str(label) for label in labels] for labels in axes)
    return {
        "kind": "grid",
        "cells": ids,
        "rows": rows,
        "columns": columns,
        "box": box if is_sudoku else 0,
    }


def _graph(problem: Problem, is_asked: bool) -> Board | None:
    count = len(problem.table.lower)
    if not 0 < count <= MOST_VERTICES:
        return None
    parts = split(problem)
    if not is_asked and max((len(part.scope) for part in parts), default=0) != 2:
        return None
    scopes = {tuple(part.scope) for part in parts}
    edges = sorted({pair for scope in scopes for pair in combinations(scope, 2)})
    if len(edges) > MOST_EDGES:
        return None
    return {"kind": "graph", "edges": edges, "points": _spread(count, edges)}


def _spread(count: int, edges: list[tuple[int, int]]) -> list[list[float]]:
    """Points in the unit square, by stress majorisation (Gansner, Koren and North 2004)."""
    distances = np.full((count, count), np.inf)
    for first, second in edges:
        distances[first, second] = distances[second, first] = 1
    np.fill_diagonal(distances, 0)
    for via in range(count):
        distances = np.minimum(distances, distances[:, [via]] + distances[[via]])
    apart = np.isinf(distances)
    distances[apart] = max(distances[~apart].max(), 1.0)
    weights = np.divide(1, distances**2, out=np.zeros_like(distances), where=distances > 0)
    angles = np.arange(count) * 2 * np.pi / count
    points = np.column_stack([-np.cos(angles), -np.sin(angles)])
    for _ in range(200 if count > 1 else 0):
        offsets = points[:, None] - points[None]
        lengths = np.maximum(np.linalg.norm(offsets, axis=2), 1e-9)
        wanted = points[None] + offsets * (distances / lengths)[..., None]
        pull = (weights[..., None] * wanted).sum(axis=1) / weights.sum(axis=1)[:, None]
        points = (points + pull) / 2
    extent = np.ptp(points, axis=0)
    scaled = (points - points.min(axis=0)) / np.maximum(extent, 1e-9)
    placed: list[list[float]] = np.where(extent > 1e-3, scaled, 0.5).round(3).tolist()
    return placed
