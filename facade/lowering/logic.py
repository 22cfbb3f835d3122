"""Lowers constraints: posts them under a guard, or finds literals that stand for them."""

from __future__ import annotations

from typing import Any, Final, final

from unanim.backend import Backend
from unanim.expressions.base import BoolExpr, Expr
from unanim.expressions.calls import ConstraintCall, FunctionCall, invoke
from unanim.expressions.nodes import Comparison, Conditional, Junction, Negation, RealComparison
from unanim.expressions.relations import EQ, GE, GT, LE, LT, NE, RELATIONS
from unanim.expressions.traversal import bottom_up, chain_members
from unanim.expressions.variables import LinearBlock
from unanim.lowering.builder import FALSE, TRUE, Builder
from unanim.lowering.calls import Calls
from unanim.lowering.forms import Form, empty_form, form_of
from unanim.lowering.lowerer import Lowerer, Value
from unanim.lowering.terms import Terms

# Nodes nested deeper than this are lowered bottom-up beforehand, which bounds the recursion.
_DEEP: Final = 20
_MIRRORED: Final = {EQ: EQ, NE: NE, LE: GE, GE: LE, LT: GT, GT: LT}


@final
class Logic(Lowerer):
    __deletable__ = ("calls", "terms")

    def __init__(self, builder: Builder, backend: Backend, functional: bool) -> None:
        super().__init__(builder, functional)
        self.terms: Terms = Terms(self)
        self.calls: Calls = Calls(self, backend)
        self.reals: Any = None
        self._exact: dict[BoolExpr, int] = {}
        self._implying_true: dict[BoolExpr, int] = {}
        self._implying_false: dict[BoolExpr, int] = {}
        self._prepared: set[Expr] = set()

    def close(self) -> None:
        """Break the reference cycles, so that the caches are freed before the search begins."""
        del self.calls
        del self.terms
        self.reals = None
        for cache in (self._exact, self._implying_true, self._implying_false):
            cache.clear()

    def form(self, node: Expr, conditions: list[int] | None) -> Form:
        return self.terms.form(node, conditions)

    def value(self, node: FunctionCall, strict: bool, result: int) -> Value:
        return self.calls.value(node, strict, result)

    def post(self, constraint: BoolExpr) -> None:
        self.prepare(constraint)
        self.require(constraint, True, TRUE)

    def prepare(self, root: Expr) -> None:
        """Call this on every expression from outside before lowering it."""
        if root.nesting <= _DEEP:
            return
        for node in bottom_up([root], 0, self._prepared):
            for operand in node.operands():
                if operand.nesting < _DEEP or _chained(node, operand):
                    continue
                if isinstance(operand, BoolExpr):
                    self.literal(operand)
                elif isinstance(operand, (FunctionCall, Conditional)):
                    self.terms.add(operand, 1, empty_form(), [])

    def require(self, node: BoolExpr, truth: bool, guard: int) -> None:
        """Post that the node has this truth value whenever the guard is true."""
        guard = self.builder.resolved(guard)
        if guard == FALSE:
            return
        if self._has_literal(node):
            self.builder.add_clause([~guard, self._implying(node, truth)])
        elif isinstance(node, Comparison):
            self._require_comparison(node, truth, guard)
        elif isinstance(node, Negation):
            self.require(node.operand, not truth, guard)
        elif isinstance(node, Junction):
            if node.needs_all == truth:
                for member in chain_members(node, truth):
                    self.require(member, truth, guard)
            else:
                self._require_disjunction(node, truth, guard)
        elif isinstance(node, LinearBlock) and truth:
            self._require_block(node, guard)
        elif isinstance(node, ConstraintCall) and truth and guard == TRUE:
            self.calls.post(node)
        elif isinstance(node, RealComparison):
            self.reals.require(node, truth, guard)
        else:
            witness: BoolExpr | None = None
            if isinstance(node, ConstraintCall) and not truth and not self.functional:
                witness = self.calls.violation(node)
            if witness is None:
                self.require(self._expansion(node), truth, guard)
            else:
                self.require(witness, True, guard)

    def _has_literal(self, node: BoolExpr) -> bool:
        return node.size == 0 or (node.nesting >= _DEEP and node in self._exact)

    def _expansion(self, node: BoolExpr) -> BoolExpr:
        if isinstance(node, LinearBlock):
            return Junction(True, node.rows())
        assert isinstance(node, ConstraintCall)
        return self.calls.expansion(node)

    def _require_block(self, block: LinearBlock, guard: int) -> None:
        for row in range(len(block.bounds)):
            start, end = row * block.width, (row + 1) * block.width
            form = Form(block.ids[start:end], block.coefficients[start:end], -block.bounds[row])
            self.builder.add_linear(form, block.relation, guard)

    def _difference(self, node: Comparison, conditions: list[int] | None) -> Form:
        form = empty_form()
        self.terms.add(node.left, 1, form, conditions)
        self.terms.add(node.right, -1, form, conditions)
        return form

    def _require_comparison(self, node: Comparison, truth: bool, guard: int) -> None:
        builder = self.builder
        left, right = node.left, node.right
        relation = node.relation if truth else node.relation ^ 1
        if relation <= NE and isinstance(left, BoolExpr) and isinstance(right, BoolExpr):
            self._require_equivalence(left, right, relation == EQ, guard)
            return
        rewritten = _without_function(node) if truth and node.nesting > 1 else None
        if rewritten is not None:
            self.prepare(rewritten)
            self.require(rewritten, True, guard)
            return
        if truth and guard == TRUE:
            if relation == EQ:
                self._offer_result(left, right)
                self._offer_result(right, left)
            builder.add_linear(self._difference(node, None), relation, TRUE)
            return
        conditions: list[int] = []
        form = self._difference(node, conditions)
        defined = self.auxiliaries.conjunction(conditions)
        if truth:
            builder.add_clause([~guard, defined])
        elif defined != TRUE:
            guard = self.auxiliaries.conjunction([guard, defined])
        builder.add_linear(form, relation, guard)

    def _offer_result(self, function: Expr, variable: Expr) -> None:
        """In `variable == function`, the variable serves as the function's result."""
        if variable.id >= 0 and isinstance(function, FunctionCall):
            self.terms.add_function(function, 1, form_of(variable.id), None, variable.id)

    def _require_equivalence(self, left: BoolExpr, right: BoolExpr, same: bool, guard: int) -> None:
        if right.size < left.size:
            left, right = right, left
        first = self.builder.resolved(self.literal(left))
        if not same:
            first = ~first
        if first == TRUE or first == FALSE:
            self.require(right, first == TRUE, guard)
            return
        second = self.literal(right, first if guard == TRUE else FALSE)
        self.builder.add_clause([~guard, ~first, second])
        self.builder.add_clause([~guard, first, ~second])

    def _require_disjunction(self, node: Junction, truth: bool, guard: int) -> None:
        literals = [~guard]
        others: list[tuple[BoolExpr, bool]] = []
        self._split_disjunction(node, truth, literals, others)
        literals = self.builder.open_literals(literals)
        if len(literals) == 1 and literals[0] == TRUE:
            return
        if len(others) == 1 and len(literals) < 2:
            self.require(others[0][0], others[0][1], ~literals[0] if literals else TRUE)
            return
        for member, wanted in others:
            literals.append(self._implying(member, wanted))
        self.builder.add_clause(literals)

    def _split_disjunction(
        self, node: Junction, truth: bool, literals: list[int], others: list[tuple[BoolExpr, bool]]
    ) -> None:
        """Sort the members into those that have a literal at no cost, and the others."""
        for member in chain_members(node, node.needs_all):
            wanted = truth
            while isinstance(member, Negation) and not self._has_literal(member):
                member, wanted = member.operand, not wanted
            if self._has_literal(member) or is_unary(member):
                literals.append(self._implying(member, wanted))
            elif isinstance(member, Junction) and member.needs_all != wanted:
                self._split_disjunction(member, wanted, literals, others)
            else:
                others.append((member, wanted))

    def _implying(self, node: BoolExpr, truth: bool) -> int:
        """A literal that can be true exactly if the node has this truth value."""
        if self.functional or node.size == 0 or node in self._exact:
            return self.literal(node) if truth else ~self.literal(node)
        cache = self._implying_true if truth else self._implying_false
        known = cache.get(node)
        if known is not None:
            return known
        if isinstance(node, Comparison) and node.nesting == 1:
            relation = node.relation if truth else node.relation ^ 1
            literal = self.auxiliaries.comparison(self._difference(node, None), relation, False)
        else:
            literal = self.builder.new_variable(0, 1)
            self.require(node, truth, literal)
        cache[node] = literal
        return literal

    def literal(self, node: BoolExpr, wanted: int = FALSE) -> int:
        """A literal equal to the node. The caller vouches that `wanted`, if given, is one."""
        if node.size == 0:
            return node.id if node.id >= 0 else TRUE if node.lower == 1 else FALSE
        known = self._exact.get(node)
        if known is not None:
            return known
        if isinstance(node, Comparison):
            conditions: list[int] = []
            form = self._difference(node, conditions)
            offer = FALSE if conditions else wanted
            conditions.append(self.auxiliaries.comparison(form, node.relation, True, offer))
            literal = self.auxiliaries.conjunction(conditions)
        elif isinstance(node, Negation):
            literal = ~self.literal(node.operand, _opposite_offer(wanted))
        elif isinstance(node, Junction):
            members = [self.literal(member) for member in chain_members(node, node.needs_all)]
            if node.needs_all:
                opposites = [~member for member in members]
                literal = ~self.auxiliaries.disjunction(opposites, _opposite_offer(wanted))
            else:
                literal = self.auxiliaries.disjunction(members, wanted)
        elif isinstance(node, RealComparison):
            literal = self.reals.literal(node)
        else:
            literal = self.literal(self._expansion(node), wanted)
        self._exact[node] = literal
        return literal


def _without_function(node: Comparison) -> BoolExpr | None:
    """What a function's definition makes of comparing it with a variable or a constant."""
    function, relation, other = node.left, node.relation, node.right
    if function.size == 0:
        function, relation, other = other, _MIRRORED[relation], function
    if other.size > 0 or not isinstance(function, FunctionCall):
        return None
    call = function.application
    arguments = [RELATIONS[relation], other, *call.arguments]
    rewritten: BoolExpr | None = invoke(call.definition.compared, arguments, call.options)
    return rewritten


def _opposite_offer(wanted: int) -> int:
    return FALSE if wanted == FALSE else ~wanted


def _chained(node: Expr, operand: Expr) -> bool:
    return (
        isinstance(node, Junction)
        and isinstance(operand, Junction)
        and node.needs_all == operand.needs_all
    )


def is_unary(node: BoolExpr) -> bool:
    """Whether it compares a variable with a constant."""
    return (
        isinstance(node, Comparison)
        and node.size == 1
        and (node.left.lower == node.left.upper or node.right.lower == node.right.upper)
    )
