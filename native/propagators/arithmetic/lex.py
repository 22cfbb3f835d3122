"""Lexicographic order."""

from typing import final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.kernel.engine import Engine
from unanim.native.kernel.literals import NONE
from unanim.native.kernel.premises import Premises
from unanim.native.kernel.propagator import CHEAP, Propagator
from unanim.native.loading.builder import Builder


@final
class Lex(Propagator):
    """`left <= right` as tuples, or `left < right` if strict.

    Domain-consistent if no variable repeats (Frisch, Hnich, Kiziltan, Miguel and Walsh 2002).
    Only the first place where `left` can be less is pruned, and strictly if the rest cannot be
    in order. Changes beyond the place that settles this are ignored.
    """

    def __init__(self, engine: Engine, left: vec[i64], right: vec[i64], strict: bool) -> None:
        super().__init__(engine.domains, CHEAP, 10)
        self.left = left
        self.right = right
        self.strict = strict
        self.front_cell = engine.domains.new_cell(0)
        self.horizon_cell = engine.domains.new_cell(len(left))
        engine.add(self)
        for place in range(len(left)):
            engine.watch_lower(left[place], self, place)
            engine.watch_lower(right[place] ^ 1, self, place)

    def notify(self, tag: i64, gain: i64) -> bool:
        return tag <= self.domains.cells[self.horizon_cell]

    def propagate(self) -> bool:
        domains = self.domains
        left = self.left
        right = self.right
        front = domains.cells[self.front_cell]
        while front < len(left) - 1 and domains.lower(left[front]) >= domains.upper(right[front]):
            if not self._order(front, 0):
                return False
            front += 1
        if front != domains.cells[self.front_cell]:
            domains.set_cell(self.front_cell, front)
        if domains.upper(left[front]) < domains.lower(right[front]):
            domains.set_cell(self.horizon_cell, NONE)
            return True
        horizon = front + 1
        while horizon < len(left) and domains.lower(left[horizon]) == domains.upper(right[horizon]):
            horizon += 1
        domains.work += horizon - front
        if horizon != domains.cells[self.horizon_cell]:
            domains.set_cell(self.horizon_cell, horizon)
        must_be_less = self.strict
        if horizon < len(left):
            must_be_less = domains.lower(left[horizon]) > domains.upper(right[horizon])
        return self._order(front, i64(1) if must_be_less else i64(0))

    def _order(self, place: i64, gap: i64) -> bool:
        domains = self.domains
        left = self.left[place]
        right = self.right[place]
        detail = 4 * place + 2 * gap
        return domains.set_lower(
            right, domains.lower(left) + gap, self.lazy_reason(detail)
        ) and domains.set_upper(left, domains.upper(right) - gap, self.lazy_reason(detail + 1))

    def explain(self, premises: Premises, detail: i64, value: i64, entry: i64) -> None:
        domains = self.domains
        front = detail >> 2
        gap = detail >> 1 & 1
        source = self.right[front] ^ 1 if detail & 1 else self.left[front]
        premises.add_lower(source, value - gap)
        end = len(self.left) if gap else front
        domains.work += 2 * end
        for place in range(end):
            if place == front:
                continue
            upper = domains.upper_before(self.right[place], entry)
            premises.add_upper(self.right[place], upper)
            if domains.lower_before(self.left[place], entry) > upper:
                premises.add_lower(self.left[place], upper + 1)
                return
            premises.add_lower(self.left[place], upper)


def post_lex(builder: Builder, left: list[int], right: list[int], strict: bool) -> None:
    places = [place for place in range(len(left)) if left[place] != right[place]]
    if not places:
        builder.require(not strict)
        return
    lesser = builder.variables([left[place] for place in places])
    Lex(builder.engine, lesser, builder.variables([right[place] for place in places]), strict)
