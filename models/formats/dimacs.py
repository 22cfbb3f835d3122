"""Graphs in the DIMACS format."""

import numpy as np

from unanim.models.base.checks import MAX_ENTRIES, MAX_ITEMS, Integers
from unanim.models.formats.text import Column, Line, Text, counted, is_number, quoted, table


def parse(text: Text) -> tuple[int, Integers]:
    """The number of vertices, and each edge once as a sorted pair counted from 0."""
    header, edge_lines = _sort_lines(text)
    _, problem, vertex_count, edge_count = header.expect(4, "p edge VERTICES EDGES")
    if problem.lower() not in ("edge", "edges", "col"):
        raise header.error(f"the problem {quoted(problem)} is not supported; use `p edge`")
    vertices = header.integer(vertex_count, "the number of vertices", 1, MAX_ITEMS)
    promised = header.integer(edge_count, "the number of edges", 0, MAX_ENTRIES // 2)
    ends = table(edge_lines, "e VERTEX VERTEX", [Column("a vertex", 1, vertices)] * 2, labels=1) - 1
    codes = np.sort(np.minimum(*ends.T) * vertices + np.maximum(*ends.T))
    edges = np.column_stack(np.divmod(codes[np.diff(codes, prepend=-1) > 0], vertices))
    # A file that lists both directions may count them as one edge or as two.
    if len(edges) != promised:
        counted(header, edge_lines, promised, "edges")
    # The published colourings of files with a loop ignore it.
    return vertices, edges[edges[:, 0] != edges[:, 1]]


def _sort_lines(text: Text) -> tuple[Line, list[Line]]:
    header = None
    edge_lines = []
    for line in text.lines:
        kind = line.words[0].lower()
        if kind == "n" and (header or all(map(is_number, line.words[1:]))):
            # With weights, a vertex needs that many colours, or a colour costs its heaviest vertex.
            if line.words[2:] != ["1"]:
                raise line.error("vertex weights, `n VERTEX WEIGHT`, are not supported")
        elif header is None:
            if kind == "e":
                raise line.error("an edge comes before the line `p edge VERTICES EDGES`")
            if kind == "p":
                header = line
        elif kind == "e":
            edge_lines.append(line)
        elif not kind.startswith("c"):
            raise line.error(f"expected an edge `e VERTEX VERTEX`, found {quoted(line.text)}")
    if header is None:
        raise text.ended("a line `p edge VERTICES EDGES`")
    return header, edge_lines
