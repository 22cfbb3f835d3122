"""Final-conflict analysis (Eén and Sörensson 2003): the assumptions behind a failed one."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.kernel.engine import Engine
from unanim.native.kernel.literals import NONE, at_least, negation, value_of, variable_of
from unanim.native.kernel.reasons import NO_REASON
from unanim.native.kernel.trail import ENTRY
from unanim.native.learning.explainer import Explainer
from unanim.native.support.buffers import padded

NOT_NEEDED: Final = -(1 << 62)


@final
class CoreFinder:
    def __init__(self, engine: Engine) -> None:
        self.domains = engine.domains
        self.explainer = Explainer(engine)
        self.needed = vec[i64]()
        """For `entry // ENTRY`, the bound that is still to be traced back."""

    def core_of(self, failed: i64) -> list[int]:
        """A false literal, and decisions that rule it out, each as weak as it may be."""
        domains = self.domains
        needed = self.needed = padded(self.needed, len(domains.entry_levels), NOT_NEEDED)
        premises = self.explainer.premises.literals
        core: list[int] = [failed]
        premises.push(negation(failed))
        last = self._absorb_premises()
        domains.work += last // ENTRY
        for entry in range(last, -1, -ENTRY):
            value = needed[entry // ENTRY]
            if value == NOT_NEEDED:
                continue
            needed[entry // ENTRY] = NOT_NEEDED
            if domains.reason_at(entry) == NO_REASON:
                core.append(at_least(domains.variable_at(entry), value))
            else:
                self.explainer.explain_entry(entry, value)
                self._absorb_premises()
        return core

    def _absorb_premises(self) -> i64:
        """Mark the entries that made the premises true, and give the last of them."""
        domains = self.domains
        premises = self.explainer.premises.literals
        last: i64 = NONE
        for place in range(premises.size):
            value = value_of(premises.items[place])
            entry = domains.entry_implying(variable_of(premises.items[place]), value)
            if entry != NONE:
                self.needed[entry // ENTRY] = max(self.needed[entry // ENTRY], value)
                last = max(last, entry)
        domains.work += 8 * premises.size
        premises.clear()
        return last
