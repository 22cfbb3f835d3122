"""Zero-suppressed decision diagrams (Minato 1993), whose paths are a block's solutions."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

DEAD: Final = 0
END: Final = 1
NODE_BITS: Final = 24
NODE_MASK: Final = (1 << NODE_BITS) - 1
MAX_LABELS: Final = 1 << 13
FAR: Final = (1 << 62) - 1


@final
class Diagram:
    """Each node has a label, and a child for each of its values. A label on no node of a path is
    false. Children come before their parents.

    The first labels are the block's columns. Later ones are always true, and stand for penalties.
    """

    def __init__(self, columns: vec[i64], penalties: vec[i64]) -> None:
        self.columns = columns
        self.penalties = penalties
        self.nodes = vec[i64]([0, 0])
        self.root: i64 = DEAD

    def add(self, label: i64, if_false: i64, if_true: i64) -> i64:
        self.nodes = append(self.nodes, (label << NODE_BITS | if_true) << NODE_BITS | if_false)
        return len(self.nodes) - 1

    def measure(self, costs: vec[i64], distances: vec[i64]) -> i64:
        """Set each node's distance from the end under the labels' costs; return the root's."""
        nodes = self.nodes
        distances[DEAD] = FAR
        distances[END] = 0
        for node in range(2, len(nodes)):
            word = nodes[node]
            if_false = distances[word & NODE_MASK]
            if_true = distances[word >> NODE_BITS & NODE_MASK] + costs[word >> 2 * NODE_BITS]
            distances[node] = if_true if if_true < if_false else if_false
        return distances[self.root]

    def shortest_path(self, distances: vec[i64]) -> vec[i64]:
        """Its true labels, after `measure`."""
        labels = vec[i64]()
        node = self.root
        while node > END:
            word = self.nodes[node]
            if distances[word & NODE_MASK] == distances[node]:
                node = word & NODE_MASK
            else:
                labels = append(labels, word >> 2 * NODE_BITS)
                node = word >> NODE_BITS & NODE_MASK
        return labels

    def within(
        self, costs: vec[i64], distances: vec[i64], limit: i64, spare: vec[i64]
    ) -> "Diagram":
        """After `measure`, the diagram of the arcs that lie on some path no longer than `limit`."""
        nodes = self.nodes
        reached = spare
        for node in range(len(nodes)):
            reached[node] = FAR
        if distances[self.root] <= limit:
            reached[self.root] = 0
        for node in range(len(nodes) - 1, END, -1):
            so_far = reached[node]
            if so_far != FAR:
                word = nodes[node]
                child = word & NODE_MASK
                if distances[child] <= limit - so_far and so_far < reached[child]:
                    reached[child] = so_far
                child = word >> NODE_BITS & NODE_MASK
                so_far += costs[word >> 2 * NODE_BITS]
                if distances[child] <= limit - so_far and so_far < reached[child]:
                    reached[child] = so_far
        other = Diagram(self.columns, self.penalties)
        # From here on, `reached` holds the new number of each node that has been passed.
        reached[END] = DEAD if reached[END] == FAR else END
        reached[DEAD] = DEAD
        for node in range(2, len(nodes)):
            so_far = reached[node]
            renamed: i64 = DEAD
            if so_far != FAR:
                word = nodes[node]
                label = word >> 2 * NODE_BITS
                if distances[word & NODE_MASK] <= limit - so_far:
                    renamed = reached[word & NODE_MASK]
                child = word >> NODE_BITS & NODE_MASK
                if distances[child] <= limit - so_far - costs[label]:
                    renamed = other.add(label, renamed, reached[child])
            reached[node] = renamed
        other.root = reached[self.root]
        return other
