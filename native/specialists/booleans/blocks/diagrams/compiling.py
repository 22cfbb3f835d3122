"""Compiles a block's rows into a diagram: top down by partial sums, then reduced bottom up."""

from typing import final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.settings import Settings
from unanim.native.specialists.booleans.blocks.diagrams.diagram import (
    DEAD,
    END,
    MAX_LABELS,
    NODE_BITS,
    NODE_MASK,
    Diagram,
)
from unanim.native.specialists.booleans.blocks.diagrams.layers import (
    CLOSING_BIAS,
    COEFFICIENT,
    FIELD_MASK,
    FIELD_SHIFT,
    FIELD_WORD,
    LEAST_ALIVE,
    LEAST_SAFE,
    MOST_ALIVE,
    MOST_SAFE,
    OPENING_CODE,
    ROW,
    STEP,
    Layers,
)
from unanim.native.specialists.booleans.blocks.diagrams.states import States
from unanim.native.specialists.booleans.program import BooleanProgram
from unanim.native.support.buffers import filled


@final
class Compiler:
    def __init__(self, program: BooleanProgram, settings: Settings) -> None:
        self.program = program
        self.settings = settings
        self.work: i64 = 0
        self.children: list[vec[i64]] = []
        """For each layer, each state's successors in the next: if false, then if true."""
        self.charges: list[dict[int, int]] = []
        """For each layer, the penalties on those arcs."""

    def compile(self, order: vec[i64], rows: vec[i64], max_states: i64) -> Diagram | None:
        """None if there would be too many states."""
        layers = Layers(self.program, order, rows)
        self.children = []
        self.charges = []
        states = States(layers.words, 1)
        states.number(filled(layers.words, 0))
        left = min(max_states, NODE_MASK // 4)
        for place in range(len(order)):
            self.settings.checkpoint()
            steps = layers.steps[place]
            self.work += 30 * len(steps) + states.count * (40 + len(steps) + 10 * layers.words)
            states = self._next_layer(states, steps)
            left -= states.count
            # Give up early if a third of the remaining layers, at this width, would not fit.
            if states.count * ((len(order) - place) // 3) > left:
                return None
        return self._reduced(order)

    def _next_layer(self, states: States, steps: vec[i64]) -> States:
        width = states.width
        following = States(width, 2 * states.count)
        children = vec[i64](capacity=2 * states.count)
        charges: dict[int, int] = {}
        state = filled(width, 0)
        words = states.words
        for arc in range(2 * states.count):
            for word in range(width):
                state[word] = words[(arc >> 1) * width + word]
            charge = self._advance(state, steps, arc & 1)
            if charge > 0:
                charges[arc] = charge
            children = append(children, following.number(state) if charge >= 0 else i64(NONE))
        self.children.append(children)
        self.charges.append(charges)
        return following

    def _advance(self, state: vec[i64], steps: vec[i64], value: i64) -> i64:
        """Change the state; return the penalties that fall due, or `NONE` if a row is broken."""
        charge: i64 = 0
        for at in range(0, len(steps), STEP):
            word = steps[at + FIELD_WORD]
            shift = steps[at + FIELD_SHIFT]
            old = state[word] >> shift & steps[at + FIELD_MASK]
            code = old + steps[at + OPENING_CODE]
            if code == 0:
                continue
            code += value * steps[at + COEFFICIENT]
            if code < steps[at + LEAST_ALIVE] or code > steps[at + MOST_ALIVE]:
                return NONE
            if steps[at + LEAST_SAFE] <= code <= steps[at + MOST_SAFE]:
                code = 0
            elif steps[at + CLOSING_BIAS] != 0:
                charge += self.program.penalty(steps[at + ROW], code - steps[at + CLOSING_BIAS])
                code = 0
            state[word] ^= (old ^ code) << shift
        return charge

    def _reduced(self, order: vec[i64]) -> Diagram | None:
        diagram = Diagram(order, vec[i64]())
        labels: dict[int, int] = {}
        penalty_nodes: dict[tuple[int, int], int] = {}
        below = filled(1, END)
        pair = filled(1, 0)
        for place in range(len(order) - 1, -1, -1):
            children = self.children.pop()
            self.work += 20 * len(children)
            for arc in range(len(children)):
                children[arc] = i64(DEAD) if children[arc] == NONE else below[children[arc]]
            for charged, charge in self.charges.pop().items():
                child = int(children[charged])
                if child != DEAD:
                    label = labels.setdefault(charge, len(order) + len(labels))
                    if label >= MAX_LABELS:
                        return None
                    if (label, child) not in penalty_nodes:
                        penalty_nodes[label, child] = diagram.add(label, DEAD, child)
                    children[charged] = penalty_nodes[label, child]
            below = filled(len(children) >> 1, DEAD)
            distinct = States(1, len(below))
            first = len(diagram.nodes)
            for state in range(len(below)):
                if_false = children[2 * state]
                if_true = children[2 * state + 1]
                below[state] = if_false
                if if_true != DEAD:
                    pair[0] = if_true << NODE_BITS | if_false
                    below[state] = first + distinct.number(pair)
                    if below[state] == len(diagram.nodes):
                        diagram.add(place, if_false, if_true)
        diagram.root = below[0]
        diagram.penalties = vec[i64](list(labels))
        return diagram
