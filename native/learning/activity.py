"""Variable activities (VSIDS, Moskewicz et al. 2001) in a binary heap."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.kernel.buffers import filled

OUTSIDE: Final = -1
DORMANT: Final = -2
EXCLUDED: Final = -3
DECAY: Final = 0.95


@final
class Activity:
    """Variables are named by `variable >> 1` here. An admitted one enters at its first bump."""

    def __init__(self, count: i64) -> None:
        self.scores = vec[float]([0.0] * count)
        self.places = filled(count, EXCLUDED)
        self.heap = filled(count, 0)
        self.size: i64 = 0
        self.increment = 1.0
        self.pivots = filled(count, 0)
        """The value from which up the variable's latest conflict literal was true, or false."""

    def admit(self, index: i64) -> None:
        self.places[index] = DORMANT

    def is_admitted(self, index: i64) -> bool:
        return self.places[index] != EXCLUDED

    def insert(self, index: i64) -> None:
        if self.places[index] == OUTSIDE:
            self.size += 1
            self._sift_up(index, self.size - 1)

    def top(self) -> i64:
        return self.heap[0]

    def pop(self) -> None:
        heap = self.heap
        scores = self.scores
        self.places[heap[0]] = OUTSIDE
        self.size -= 1
        size = self.size
        if size == 0:
            return
        moved = heap[size]
        score = scores[moved]
        place: i64 = 0
        while 2 * place + 1 < size:
            child = 2 * place + 1
            if child + 1 < size and scores[heap[child + 1]] > scores[heap[child]]:
                child += 1
            if scores[heap[child]] <= score:
                break
            heap[place] = heap[child]
            self.places[heap[place]] = place
            place = child
        heap[place] = moved
        self.places[moved] = place

    def bump(self, index: i64) -> None:
        place = self.places[index]
        if place == EXCLUDED:
            return
        self.scores[index] += self.increment
        if place > 0:
            self._sift_up(index, place)
        elif place == DORMANT:
            self.places[index] = OUTSIDE
            self.insert(index)

    def decay(self) -> None:
        self.increment /= DECAY
        if self.increment > 1e100:
            for index in range(len(self.scores)):
                self.scores[index] *= 1e-100
            self.increment *= 1e-100

    def _sift_up(self, index: i64, place: i64) -> None:
        heap = self.heap
        score = self.scores[index]
        while place > 0:
            parent = heap[(place - 1) >> 1]
            if self.scores[parent] >= score:
                break
            heap[place] = parent
            self.places[parent] = place
            place = (place - 1) >> 1
        heap[place] = index
        self.places[index] = place
