"""The edges of a fractional solution, as a graph whose nodes can be merged."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.support.buffers import filled

ONE: Final = 1 << 20
"""The weight of an edge that is used in full."""
GROWN: Final = -2


@final
class Support:
    """Edge `e` has the two ends `2 * e` and `2 * e + 1`, which are linked into a list per node."""

    def __init__(self, size: i64, owners: vec[i64], max_edges: i64) -> None:
        self.size = size
        self.owners = owners
        """For each node of the original graph, the node that holds it."""
        self.tails = vec[i64](capacity=max_edges)
        self.heads = vec[i64](capacity=max_edges)
        self.weights = vec[i64](capacity=max_edges)
        self.next_ends = vec[i64](capacity=2 * max_edges)
        self.first_ends = filled(size, NONE)
        self.degrees = filled(size, 0)
        self.leaders = filled(size, NONE)
        """The forest of nodes that `contracted` will merge."""
        self.attachments = filled(size, 0)
        """After `grow`, the weight from each node to those before it."""
        self.borders = filled(size, 0)
        """After `grow`, the weight that leaves the nodes up to each place."""
        self.states = filled(size, NONE)

    def cost(self) -> i64:
        """About the work of one pass over the graph and a contraction."""
        return 100 + len(self.owners) + 10 * self.size + 15 * len(self.weights)

    def add(self, tail: i64, head: i64, weight: i64) -> None:
        self.degrees[tail] += weight
        self.degrees[head] += weight
        edge = self._edge_between(tail, head)
        if edge != NONE:
            self.weights[edge] += weight
            return
        end = len(self.next_ends)
        self.tails = append(self.tails, tail)
        self.heads = append(self.heads, head)
        self.weights = append(self.weights, weight)
        self.next_ends = append(
            append(self.next_ends, self.first_ends[tail]), self.first_ends[head]
        )
        self.first_ends[tail] = end
        self.first_ends[head] = end + 1

    def has_lone_node(self) -> bool:
        return NONE in self.first_ends

    def tied_to(self, tail: i64, head: i64, least: i64) -> i64:
        """A third node with at least the weight `least` to an edge's two ends, or `NONE`."""
        for side in range(2):
            node = head if side else tail
            partner = tail if side else head
            end = self.first_ends[node]
            while end != NONE:
                third = self._far_node(end)
                if third != partner:
                    edge = self._edge_between(partner, third)
                    extra = self.weights[edge] if edge != NONE else i64(0)
                    if self.weights[end >> 1] + extra >= least:
                        return third
                end = self.next_ends[end]
        return NONE

    def grow(self, seed: i64, weights: vec[i64]) -> vec[i64]:
        """The seed's component, each node being the one most attached to those before it."""
        states = self.states
        attachments = self.attachments
        nodes = append(vec[i64](capacity=self.size), seed)
        attachments[seed] = 0
        border: i64 = 0
        place: i64 = 0
        while place < len(nodes):
            best = place
            for rival in range(place + 1, len(nodes)):
                if attachments[nodes[rival]] > attachments[nodes[best]]:
                    best = rival
            node = nodes[best]
            nodes[best] = nodes[place]
            nodes[place] = node
            states[node] = GROWN
            border -= attachments[node]
            end = self.first_ends[node]
            while end != NONE:
                other = self._far_node(end)
                weight = weights[end >> 1]
                end = self.next_ends[end]
                if weight == 0 or states[other] == GROWN:
                    continue
                if states[other] == NONE:
                    states[other] = 0
                    attachments[other] = 0
                    nodes = append(nodes, other)
                attachments[other] += weight
                border += weight
            self.borders[place] = border
            place += 1
        for node in nodes:
            states[node] = NONE
        return nodes

    def smaller_side(self, nodes: vec[i64]) -> vec[i64]:
        """The original nodes that `nodes` hold, or all others if those are fewer."""
        states = self.states
        for node in nodes:
            states[node] = GROWN
        count: i64 = 0
        for owner in self.owners:
            count += i64(states[owner] == GROWN)
        wanted: i64 = GROWN if 2 * count <= len(self.owners) else NONE
        side = vec[i64](capacity=min(count, len(self.owners) - count))
        for original in range(len(self.owners)):
            if states[self.owners[original]] == wanted:
                side = append(side, original)
        for node in nodes:
            states[node] = NONE
        return side

    def join(self, node: i64, other: i64) -> None:
        node = self._leader(node)
        other = self._leader(other)
        if node != other:
            self.leaders[max(node, other)] = min(node, other)

    def contracted(self) -> "Support":
        """The graph with joined nodes merged. This one forgets the joins."""
        leaders = self.leaders
        names = filled(self.size, 0)
        size: i64 = 0
        for node in range(self.size):
            if leaders[node] == NONE:
                names[node] = size
                size += 1
            else:
                names[node] = names[leaders[node]]
                leaders[node] = NONE
        owners = self.owners[:]
        for original in range(len(owners)):
            owners[original] = names[owners[original]]
        merged = Support(size, owners, len(self.weights))
        for edge in range(len(self.weights)):
            tail = names[self.tails[edge]]
            head = names[self.heads[edge]]
            if tail != head:
                merged.add(tail, head, self.weights[edge])
        return merged

    def _leader(self, node: i64) -> i64:
        while self.leaders[node] != NONE:
            node = self.leaders[node]
        return node

    def _far_node(self, end: i64) -> i64:
        return self.tails[end >> 1] if end & 1 else self.heads[end >> 1]

    def _edge_between(self, node: i64, other: i64) -> i64:
        end = self.first_ends[node]
        while end != NONE and self._far_node(end) != other:
            end = self.next_ends[end]
        return end >> 1
