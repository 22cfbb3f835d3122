"""Shrinks the paths that mypyc's IR takes when an operation raises.

mypyc gives each index and each call a path of its own, which notes the line and releases the live
references. Joining those paths leaves a fifth less C to compile.
"""

from mypyc.ir.func_ir import FuncDecl, FuncIR, all_values
from mypyc.ir.ops import (
    ERR_NEVER,
    BasicBlock,
    Branch,
    Call,
    DecRef,
    Goto,
    Integer,
    LoadErrorValue,
    MethodCall,
    Op,
    RaiseStandardError,
    Return,
    Value,
)
from mypyc.ir.rtypes import bool_rprimitive

from building.effects import callees_of, is_generated

Step = DecRef | RaiseStandardError


def simplify_failures(functions: list[FuncIR]) -> None:
    waiting = [function for function in functions if not is_generated(function)]
    for function in waiting:
        _ExitPaths(function).share()
    infallible: set[FuncDecl] = set()
    while found := {function.decl for function in waiting if _exit_of(function) is None}:
        infallible |= found
        waiting = [function for function in waiting if function.decl not in found]
        for function in waiting:
            _drop_checks(function, infallible)


def _exit_of(function: FuncIR) -> BasicBlock | None:
    """The block that returns the error value."""
    for block in function.blocks:
        last = block.ops[-1]
        if isinstance(last, Return) and isinstance(last.value, LoadErrorValue):
            return block
    return None


def _drop_checks(function: FuncIR, infallible: set[FuncDecl]) -> None:
    """A block that holds a call which may raise ends with the test for that."""
    has_changed = False
    for block in function.blocks:
        for op in block.ops:
            if isinstance(op, Call | MethodCall) and op.error_kind != ERR_NEVER:
                callees, check = callees_of(op), block.terminator
                if callees and infallible.issuperset(callees) and isinstance(check, Branch):
                    op.error_kind = ERR_NEVER
                    block.ops[-1] = Goto(check.false)
                    has_changed = True
    if has_changed:
        _drop_unreachable(function)


def _drop_unreachable(function: FuncIR) -> None:
    waiting = function.blocks[:1]
    reached = set(waiting)
    while waiting:
        for target in waiting.pop().terminator.targets():
            if target not in reached:
                reached.add(target)
                waiting.append(target)
    function.blocks = [block for block in function.blocks if block in reached]


class _ExitPaths:
    """Joins a function's paths to its exit into a tree, with one traceback entry at its root."""

    def __init__(self, function: FuncIR) -> None:
        self._function = function
        self._exit = _exit_of(function)
        self._blocks: dict[tuple[object, ...], BasicBlock] = {}

    def share(self) -> None:
        function, exit = self._function, self._exit
        if exit is None:
            return
        root = BasicBlock()
        entry = Branch(Integer(1, bool_rprimitive), exit, exit, Branch.BOOL)
        entry.traceback_entry = (function.traceback_name or function.name, max(function.line, 1))
        root.ops.append(entry)
        ages = {value: age for age, value in enumerate(all_values([], function.blocks))}
        paths = {block: self._steps_from(block) for block in function.blocks}
        for block in function.blocks:
            last = block.terminator
            if not isinstance(last, Branch):
                continue
            for place, target in enumerate(last.targets()):
                if (steps := paths[target]) is not None:
                    last.set_target(place, self._path(steps, ages, root))
                    if place == 0 and last.traceback_entry is not None:
                        last.traceback_entry, last.rare = None, True
        function.blocks += [*reversed(self._blocks.values()), root]
        _drop_unreachable(function)

    def _steps_from(self, block: BasicBlock) -> list[Step] | None:
        """What happens between the block and the exit; None unless that is only cleaning up."""
        steps: list[Step] = []
        seen: set[BasicBlock] = set()
        while block is not self._exit:
            *ops, last = block.ops
            if block in seen or not all(map(_is_step, ops)):
                return None
            seen.add(block)
            steps += [op for op in ops if isinstance(op, Step)]
            if isinstance(last, Goto):
                block = last.label
            elif isinstance(last, Branch) and isinstance(last.value, RaiseStandardError):
                block = last.true
            else:
                return None
        return steps

    def _path(self, steps: list[Step], ages: dict[Value, int], root: BasicBlock) -> BasicBlock:
        """The oldest references are live on the most paths, so they are released last."""
        releases = [step for step in steps if isinstance(step, DecRef)]
        block = root
        for release in sorted(releases, key=lambda step: ages.get(step.src, -1)):
            block = self._block(DecRef(release.src, release.is_xdec), block)
        for step in steps:
            if isinstance(step, RaiseStandardError):
                block = self._block(RaiseStandardError(step.class_name, step.value, -1), block)
        return block

    def _block(self, step: Step, then: BasicBlock) -> BasicBlock:
        key: tuple[object, ...] = (
            (step.src, step.is_xdec, then)
            if isinstance(step, DecRef)
            else (step.class_name, step.value, then)
        )
        if key not in self._blocks:
            self._blocks[key] = BasicBlock()
            self._blocks[key].ops += [step, Goto(then)]
        return self._blocks[key]


def _is_step(op: Op) -> bool:
    if isinstance(op, RaiseStandardError):
        return not isinstance(op.value, Value)
    return isinstance(op, DecRef)
