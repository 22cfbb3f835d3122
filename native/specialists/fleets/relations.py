"""The user's rules between two customers, which insertion can heed though it does not own them."""

from typing import final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.problem import AT_MOST, EQUAL, NOT_EQUAL, Problem
from unanim.native.support.buffers import padded_lists


@final
class Relations:
    """For each place, the others that it is tied to."""

    def __init__(self, size: i64) -> None:
        self.companions = padded_lists(vec[vec[i64]](), size)
        """On the same vehicle."""
        self.rivals = padded_lists(vec[vec[i64]](), size)
        self.earlier = padded_lists(vec[vec[i64]](), size)
        """Before it, if they are on the same vehicle."""
        self.later = padded_lists(vec[vec[i64]](), size)
        self.are_any = False

    def read(self, problem: Problem, variables: dict[int, int], are_vehicles: bool) -> None:
        """From the variable of each place: its vehicle, or else a quantity that only grows."""
        places: dict[int, list[int]] = {}
        for place, variable in variables.items():
            if variable >= 0 and not problem.is_fixed(variable):
                places.setdefault(variable, []).append(place)
        for group in places.values() if are_vehicles else []:
            self._tie(self.companions, group, group)
        for relation in (EQUAL, NOT_EQUAL) if are_vehicles else (AT_MOST,):
            for row in problem.index.differences(relation):
                firsts = places.get(row.variable_with(1), [])
                seconds = places.get(row.variable_with(-1), [])
                if are_vehicles and row.bound == 0:
                    lists = self.companions if relation == EQUAL else self.rivals
                    self._tie(lists, firsts, seconds)
                    self._tie(lists, seconds, firsts)
                elif not are_vehicles and row.bound <= 0:
                    self._tie(self.later, firsts, seconds)
                    self._tie(self.earlier, seconds, firsts)

    def join(self, first: int, second: int) -> None:
        self._tie(self.companions, [first, second], [first, second])

    def _tie(self, lists: vec[vec[i64]], places: list[int], others: list[int]) -> None:
        for place in places:
            for other in others:
                if other != place:
                    lists[place] = append(lists[place], other)
                    self.are_any = True
