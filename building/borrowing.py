"""Removes reference counting that provably does nothing from mypyc's IR.

For `self.items[place] = value` or `self.domains.lower(variable)`, mypyc takes a reference to the
attribute and drops it again, in case the attribute is overwritten in between. Where the effects of
all that lies in between rule that out, the value can be borrowed from its holder instead.
"""

from typing import NamedTuple

from mypyc.ir.func_ir import FuncIR
from mypyc.ir.ops import (
    BaseAssign,
    BasicBlock,
    Branch,
    DecRef,
    GetAttr,
    IncRef,
    LoadMem,
    Op,
    Register,
    Return,
    Value,
)
from mypyc.ir.rtypes import RTuple

from building.effects import ANY_SLOT, NO_SLOTS, Effects, is_property, item_slots, vec_at

Load = GetAttr | LoadMem


class Loan(NamedTuple):
    """A value stays alive while `root` does, and none of the `slots` that lead to it changes."""

    root: Value
    slots: frozenset[str]


def borrow_loads(function: FuncIR, effects: Effects) -> None:
    _Borrower(function, effects).run()


class _Borrower:
    def __init__(self, function: FuncIR, effects: Effects) -> None:
        self._blocks = function.blocks
        self._effects = effects
        self._written: dict[Op, frozenset[str]] = {}
        self._undecided: dict[Value, tuple[BasicBlock, int]] = {}
        self._borrowed: set[Value] = set()
        passed_on: set[Value] = set()
        for block in function.blocks:
            for place, op in enumerate(block.ops):
                passed_on.update([op.src] if isinstance(op, IncRef) else op.stolen())
                if isinstance(op, Load) and _is_counted(op):
                    self._undecided[op] = block, place
        for value in passed_on:
            self._undecided.pop(value, None)

    def run(self) -> None:
        for load in list(self._undecided):
            self._decide(load)
        for block in self._blocks if self._borrowed else []:
            block.ops = [
                op for op in block.ops if not (isinstance(op, DecRef) and op.src in self._borrowed)
            ]

    def _decide(self, load: Value) -> None:
        position = self._undecided.pop(load, None)
        if position is None or not isinstance(load, Load):
            return
        loan = self._loan_of(load)
        if loan is not None and self._lasts(load, loan, *position):
            load.is_borrowed = True
            self._borrowed.add(load)

    def _loan_of(self, load: Load) -> Loan | None:
        if isinstance(load, GetAttr):
            if is_property(load):
                return None
            is_final = load.class_type.class_ir.is_final_attr(load.attr)
            holder, slots = load.obj, NO_SLOTS if is_final else frozenset([load.attr])
        elif vec := vec_at(load.src):
            holder, slots = vec, item_slots(vec.type)
        else:
            return None
        # A holder that is itself borrowed keeps nothing alive, so it must be decided first.
        self._decide(holder)
        if isinstance(holder, Register) or not holder.is_borrowed:
            return Loan(holder, slots)
        outer = self._loan_of(holder) if isinstance(holder, Load) else None
        return None if outer is None else Loan(outer.root, outer.slots | slots)

    def _lasts(self, load: Load, loan: Loan, first: BasicBlock, position: int) -> bool:
        """Whether the loan holds on every path from the load to the release of its value."""
        waiting = [(first, position + 1)]
        seen: set[BasicBlock] = set()
        while waiting:
            block, start = waiting.pop()
            is_root_released = False
            for op in block.ops[start:]:
                if isinstance(op, DecRef):
                    if op.src is load:
                        break
                    is_root_released |= op.src is loan.root
                elif is_root_released or op is load or self._ends(op, loan):
                    return False
            else:
                for target in _targets_with_value(block, load):
                    if target not in seen:
                        seen.add(target)
                        waiting.append((target, 0))
        return True

    def _ends(self, op: Op, loan: Loan) -> bool:
        is_assigned = isinstance(op, BaseAssign) and op.dest is loan.root
        if is_assigned or isinstance(op, Return) or loan.root in op.stolen():
            return True
        written = self._written.get(op)
        if written is None:
            written = self._written[op] = self._effects.of(op)
        return bool(loan.slots) and (ANY_SLOT in written or not written.isdisjoint(loan.slots))


def _is_counted(load: Load) -> bool:
    """mypyc takes tuples apart without releasing them, so their lifetimes do not show."""
    return load.type.is_refcounted and not load.is_borrowed and not isinstance(load.type, RTuple)


def _targets_with_value(block: BasicBlock, load: Load) -> list[BasicBlock]:
    """An attribute that turns out not to be set has no value to release."""
    last = block.terminator
    if isinstance(last, Branch) and last.op == Branch.IS_ERROR and last.value is load:
        return [last.true if last.negated else last.false]
    return list(last.targets())
