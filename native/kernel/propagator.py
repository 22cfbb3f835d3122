"""The base class of propagators."""

from typing import Final, final

from mypy_extensions import i64, mypyc_attr

from unanim.native.kernel.domains import Domains
from unanim.native.kernel.premises import Premises
from unanim.native.kernel.reasons import LAZY, make_reason, with_propagator

# Priorities: a propagator runs only when none of a lower number is waiting.
CHEAP: Final = 0
LINEAR: Final = 1
COSTLY: Final = 2
LAST: Final = 3
PRIORITIES: Final = 4


@final
class Inequality:
    """`sum(weight * signed variable) <= bound`, with weights > 0, because `guard` is true."""

    def __init__(self, guard: int, terms: dict[int, int], bound: int) -> None:
        self.guard = guard
        self.terms = terms
        self.bound = bound


@mypyc_attr(allow_interpreted_subclasses=True)
class Propagator:
    """Removes values that cannot be part of a solution of one constraint.

    It must fail once its variables are fixed and violate the constraint, also if they are
    untracked or repeated. Its own changes wake it again, so it need not reach a fixpoint.
    """

    def __init__(self, domains: Domains, priority: i64, cost: i64) -> None:
        self.domains = domains
        self.priority = priority
        self.cost = cost
        """The work charged for each run; a run that varies adds the rest to `domains.work`."""
        self.number: i64 = 0

    def propagate(self) -> bool:
        """Tighten domains; False on a conflict."""
        raise NotImplementedError

    def notify(self, tag: i64, gain: i64) -> bool:
        """Hear of an event that was subscribed to with a tag, and say whether to run.

        For a bound, `gain` is how far it moved. This may change cells, but no domain.
        """
        return True

    def cancel(self) -> None:
        """Forget what `notify` has gathered: a conflict ended the round before or during a run."""

    def explain(self, premises: Premises, detail: i64, value: i64, entry: i64) -> None:
        """Give the premises of a change that was made with `lazy_reason(detail)`.

        They must have held before `entry`. After `set_lower` or `set_upper`, they need only imply
        that the changed signed variable is at least `value`, which may be weaker than what was set.
        """
        raise NotImplementedError

    def inequality(self) -> Inequality | None:
        """The linear inequality that it is enforcing now, if any."""
        return None

    def lazy_reason(self, detail: i64) -> i64:
        """A reason that `explain` expands on demand; `detail` is in `range(2**33)`."""
        return make_reason(LAZY, with_propagator(detail, self.number))
