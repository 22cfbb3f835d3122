"""Which references an operation of mypyc's IR may overwrite, through any depth of calls.

A *slot* is a place that holds a reference: an attribute, known by its name alone, or the items of
the `vec`s of one type. Python code that the analysis cannot see may overwrite any slot. Finalisers
and signal handlers are taken to overwrite none, as mypyc's own borrowing takes them to.
"""

import re
from collections import defaultdict
from collections.abc import Iterator

from mypyc.ir.func_ir import FuncDecl, FuncIR
from mypyc.ir.ops import (
    BasicBlock,
    Call,
    CallC,
    GetAttr,
    GetElement,
    IntOp,
    LoadErrorValue,
    MethodCall,
    Op,
    PrimitiveOp,
    Return,
    SetAttr,
    SetMem,
    Value,
)
from mypyc.ir.rtypes import RType, RVec, is_list_rprimitive

ANY_SLOT = "*"
NO_SLOTS: frozenset[str] = frozenset()
UNKNOWN = frozenset([ANY_SLOT])
_ACTIVE_OPS = (Call, CallC, GetAttr, MethodCall, PrimitiveOp, SetAttr, SetMem)
# The functions of mypyc's runtime that call no method of any object: first whatever their
# arguments are, and then if those are only numbers, lists and vecs.
_INERT = re.compile(
    r"CPy(Tagged|Int64|Float)_\w+|CPyLong_AsInt64|fabs|copysign|PyErr_Occurred"
    r"|PyList_(New|Append)|CPyList_(GetItem|SetItem|SetSize|Pop)\w*|Vec\w+Api\.(alloc|append)"
)
_INERT_ON_PLAIN_VALUES = re.compile(
    r"CPySequence_Multiply|CPyList_GetSlice|Vec\w+Api\.(extend_vec|from_iterable|pop|slice|to_list)"
)


def vec_at(pointer: Value) -> Value | None:
    """The `vec` among whose items this points, if there is one."""
    base = pointer.lhs if isinstance(pointer, IntOp) else pointer
    return base.src if isinstance(base, GetElement) and isinstance(base.src.type, RVec) else None


def item_slots(kind: RType) -> frozenset[str]:
    holds_references = isinstance(kind, RVec) and kind.item_type.is_refcounted
    return frozenset([str(kind)]) if holds_references else NO_SLOTS


def is_property(op: GetAttr | SetAttr) -> bool:
    owner = op.class_type.class_ir
    return owner.is_trait or owner.get_method(op.attr) is not None


class Effects:
    def __init__(self, functions: list[FuncIR]) -> None:
        self._written: dict[FuncDecl, set[str]] = {
            function.decl: set() for function in functions if not is_generated(function)
        }
        callers: dict[FuncDecl, set[FuncDecl]] = defaultdict(set)
        for function in functions:
            if function.decl not in self._written:
                continue
            for op in _ops_before_return(function):
                self._written[function.decl] |= self.of(op)
                for callee in callees_of(op) or []:
                    callers[callee].add(function.decl)
        changed = list(self._written)
        while changed:
            callee = changed.pop()
            for caller in callers[callee]:
                if not self._written[callee] <= self._written[caller]:
                    self._written[caller] |= self._written[callee]
                    changed.append(caller)

    def of(self, op: Op) -> frozenset[str]:
        """The slots that it may overwrite, unless it raises."""
        if not isinstance(op, _ACTIVE_OPS):
            return NO_SLOTS
        if isinstance(op, GetAttr):
            return UNKNOWN if is_property(op) else NO_SLOTS
        if isinstance(op, SetAttr):
            if is_property(op):
                return UNKNOWN
            return frozenset([op.attr]) if op.src.type.is_refcounted else NO_SLOTS
        if isinstance(op, SetMem):
            vec = vec_at(op.dest)
            return NO_SLOTS if vec is None else item_slots(vec.type)
        if isinstance(op, CallC):
            return _of_runtime_call(op)
        callees = callees_of(op)
        if callees is None:
            return UNKNOWN
        return NO_SLOTS.union(*(self._written.get(callee, UNKNOWN) for callee in callees))


def _of_runtime_call(op: CallC) -> frozenset[str]:
    kinds = [argument.type for argument in op.args]
    is_plain = all(kind.is_unboxed or is_list_rprimitive(kind) for kind in kinds)
    name = op.function_name
    if _INERT.fullmatch(name) or (is_plain and _INERT_ON_PLAIN_VALUES.fullmatch(name)):
        return NO_SLOTS.union(*map(item_slots, kinds))
    return UNKNOWN


def callees_of(op: Op) -> list[FuncDecl] | None:
    """The compiled functions that a call may enter; None if they are not all known."""
    if isinstance(op, Call):
        return [op.fn]
    if not isinstance(op, MethodCall):
        return None
    owner = op.receiver_type.class_ir
    subclasses = owner.subclasses()
    if subclasses is None:
        return None
    methods = [each.get_method(op.method) for each in [owner, *subclasses]]
    return None if None in methods else [method.decl for method in methods if method]


def is_generated(function: FuncIR) -> bool:
    """A generator's last step ends like an error, so `_ops_before_return` would miss it."""
    return function.name.startswith("__mypyc_")


def _ops_before_return(function: FuncIR) -> Iterator[Op]:
    """Leaves out the blocks that can only raise. A caller that goes on must catch the error, and
    that counts as overwriting any slot.
    """
    predecessors: dict[BasicBlock, list[BasicBlock]] = defaultdict(list)
    waiting = []
    for block in function.blocks:
        last = block.terminator
        for target in last.targets():
            predecessors[target].append(block)
        if isinstance(last, Return) and not isinstance(last.value, LoadErrorValue):
            waiting.append(block)
    reached = set(waiting)
    while waiting:
        block = waiting.pop()
        yield from block.ops
        for earlier in predecessors[block]:
            if earlier not in reached:
                reached.add(earlier)
                waiting.append(earlier)
