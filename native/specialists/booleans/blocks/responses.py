"""Improves a solution by giving each block in turn its best response to the others."""

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.specialists.booleans.blocks.pricing import NO_PATH, ROOM
from unanim.native.specialists.booleans.blocks.relaxation import Relaxation


def respond(relaxation: Relaxation, block: i64, values: vec[i64], totals: vec[i64]) -> bool:
    """Change the block's values and the rows' totals; False if the block has no solution.

    The response is exact where a link holds only one of the block's true columns.
    """
    program = relaxation.program
    pricing = relaxation.pricing
    diagram = relaxation.diagrams[block]
    for column in diagram.columns:
        if values[column] == 1:
            program.add_column_to(totals, column, -1)
            values[column] = 0
    limit = ROOM / float(2 * len(diagram.columns))
    for column in diagram.columns:
        cost = float(program.costs[column])
        for entry in range(program.column_starts[column], program.column_starts[column + 1]):
            row = program.column_rows[entry]
            if relaxation.link_of[row] != NONE:
                before = totals[row]
                after = before + program.column_coefficients[entry]
                cost += float(program.penalty(row, after) - program.penalty(row, before))
                worse = program.violation(row, after) - program.violation(row, before)
                cost += relaxation.master.artificial_cost * float(worse)
        pricing.costs[column] = i64(int(max(-limit, min(cost, limit))))
        pricing.work += program.column_starts[column + 1] - program.column_starts[column]
    pricing.scale = 1
    if pricing.shortest(diagram) == NO_PATH:
        return False
    column_of_master = relaxation.column_for(block, pricing.path)
    relaxation.master.columns.append(column_of_master)
    for column in column_of_master.trues:
        values[column] = 1
        program.add_column_to(totals, column, 1)
    return True
