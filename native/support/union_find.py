"""Disjoint sets of small numbers."""

from typing import final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.support.buffers import filled
from unanim.native.support.sorting import indices


@final
class UnionFind:
    def __init__(self, size: i64) -> None:
        self.parents = indices(size)
        self.sizes = filled(size, 1)
        """Of the set that each root stands for."""

    def copy(self) -> "UnionFind":
        other = UnionFind(0)
        other.parents = self.parents[:]
        other.sizes = self.sizes[:]
        return other

    def root(self, item: i64) -> i64:
        parents = self.parents
        while parents[item] != item:
            parents[item] = parents[parents[item]]
            item = parents[item]
        return item

    def join(self, items: vec[i64]) -> i64:
        """Unite their sets, and give the size of the union."""
        if len(items) == 0:
            return 0
        first = self.root(items[0])
        for item in items:
            self.attach(item, first)
        return self.sizes[first]

    def attach(self, item: i64, root: i64) -> bool:
        """Put the item's set under a root; False if it is there already."""
        other = self.root(item)
        if other != root:
            self.parents[other] = root
            self.sizes[root] += self.sizes[other]
        return other != root

    def sets(self) -> list[list[int]]:
        """Each in rising order, and ordered by their least members."""
        by_root: dict[int, list[int]] = {}
        for item in range(len(self.parents)):
            by_root.setdefault(self.root(item), []).append(item)
        return list(by_root.values())
