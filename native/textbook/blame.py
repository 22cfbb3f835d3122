"""Conflict sets, read off the trail's reasons."""

from typing import final

from mypy_extensions import i64

from unanim.native.kernel.engine import Engine
from unanim.native.kernel.literals import NONE, value_of, variable_of
from unanim.native.kernel.reasons import NO_REASON
from unanim.native.learning.explainer import Explainer
from unanim.native.propagators.custom import add_domain


@final
class Blame:
    """Follows premises back to the decisions behind them, and gives the levels of those."""

    def __init__(self, engine: Engine) -> None:
        self.domains = engine.domains
        self.explainer = Explainer(engine)

    def for_conflict(self) -> set[int]:
        self.explainer.explain_conflict()
        return self._levels()

    def for_domain(self, variable: i64) -> set[int]:
        """Why a variable has no more values than it has."""
        add_domain(self.explainer.premises, variable, self.domains.end)
        return self._levels()

    def _levels(self) -> set[int]:
        domains = self.domains
        premises = self.explainer.premises.literals
        levels: set[int] = set()
        seen: set[int] = set()
        while premises.size > 0:
            literal = premises.pop()
            domains.work += 10
            entry = domains.entry_implying(variable_of(literal), value_of(literal))
            if entry == NONE or int(literal) in seen:
                continue
            seen.add(literal)
            if domains.reason_at(entry) == NO_REASON:
                levels.add(domains.level_at(entry))
            else:
                self.explainer.explain_entry(entry, value_of(literal))
        return levels
