"""Small random CP-SAT models with every kind of constraint, and their solutions by CP-SAT."""

from itertools import product

from ortools.sat.python import cp_model
from ortools.sat.python.cp_model import Domain


class Draw:
    def __init__(self, random):
        self.random = random
        self.model = model = cp_model.CpModel()
        self.integers = [model.new_int_var_from_domain(self.domain(), f"x{k}") for k in range(3)]
        self.booleans = [model.new_bool_var(f"b{k}") for k in range(3)]

    def number(self, low=-2, high=3):
        return self.random.randint(low, high)

    def some(self, make, least=0, most=4):
        return [make() for _ in range(self.number(least, most))]

    def domain(self):
        low = self.random.choice([-2, 0, 0])
        return Domain.from_values(self.random.sample(range(low, low + 5), self.number(1, 4)))

    def literal(self):
        chosen = self.random.choice(self.booleans)
        return self.random.choice([chosen, ~chosen] * 4 + [True, False])

    def variable(self):
        return self.random.choice(self.integers * 2 + self.booleans)

    def affine(self):
        shifted = self.random.choice([-1, 1, 1, 2]) * self.variable() + self.number(-1, 2)
        return self.random.choice([self.variable(), self.variable(), shifted, self.number(0, 2)])

    def linear(self):
        return sum(self.number() * self.variable() for _ in range(self.number(1, 3)))

    def interval(self):
        model, start, size = self.model, self.affine(), self.number(0, 2)
        match self.number(0, 3):
            case 0:
                return model.new_fixed_size_interval_var(start, size, "")
            case 1:
                return model.new_optional_fixed_size_interval_var(start, size, self.literal(), "")
            case 2:
                size = self.random.choice(self.booleans) * self.number(1, 3)
                return model.new_interval_var(self.number(0, 1), size, self.affine(), "")
        return model.new_optional_interval_var(
            start, self.affine(), self.affine(), self.literal(), ""
        )

    def arcs(self, nodes, loops):
        """Most have literals of their own, or hardly any graph would have a tour."""
        pairs = [(a, b) for a, b in product(nodes, nodes) if a != b or a in loops]
        chosen = self.random.sample(pairs, min(len(pairs), self.number(3, 7)))
        chosen += [pair for pair in chosen[:1] if pair[0] != pair[1] and not self.number(0, 3)]
        return [
            (*pair, self.model.new_bool_var("") if self.number(0, 3) else self.literal())
            for pair in chosen
        ]

    def circuit(self):
        nodes = self.random.sample(range(5), self.number(2, 3))
        return self.model.add_circuit(self.arcs(nodes, nodes[: self.number(0, 3)]))

    def routes(self):
        loops = range(1, self.number(1, 3))
        return self.model.add_multiple_circuit(self.arcs(range(self.number(2, 3)), loops))

    def table(self, add):
        scope = self.some(self.affine, 1, 3)
        return add(scope, self.some(lambda: [self.number(-1, 2) for _ in scope], 0, 9))

    def automaton(self):
        moves = [(a, v, self.number(0, 2)) for a, v in product(range(3), range(-1, 3))]
        return self.model.add_automaton(
            self.some(self.affine, 1, 3),
            self.number(0, 2),
            self.random.sample(range(4), 2),
            self.random.sample(moves, self.number(3, 12)),
        )

    def inverse(self):
        sides = [[self.model.new_int_var(-1, 1, "") for _ in range(2)], self.integers[:2]]
        return self.model.add_inverse(*sides)

    def reservoir(self):
        times = self.some(self.affine, 1, 3)
        changes = [self.random.choice([self.number(), self.affine()]) for _ in times]
        limits = self.number(-2, 0), self.random.choice([0, 1, 2, cp_model.INT_MAX])
        if self.number(0, 1):
            return self.model.add_reservoir_constraint(times, changes, *limits)
        actives = [self.literal() for _ in times]
        return self.model.add_reservoir_constraint_with_active(times, changes, actives, *limits)

    def cumulative(self):
        tasks = self.some(self.interval, 0, 3)
        demands = [self.number(0, 2) + self.random.choice([0, *self.booleans]) for _ in tasks]
        return self.model.add_cumulative(tasks, demands, self.affine())

    def boxes(self):
        across = self.some(self.interval, 2, 3)
        return self.model.add_no_overlap_2d(across, [self.interval() for _ in across])


KINDS = {
    "bool_or": lambda d: d.model.add_bool_or(d.some(d.literal)),
    "bool_and": lambda d: d.model.add_bool_and(d.some(d.literal, 0, 2)),
    "bool_xor": lambda d: d.model.add_bool_xor(d.some(d.literal)),
    "at_most_one": lambda d: d.model.add_at_most_one(d.some(d.literal)),
    "exactly_one": lambda d: d.model.add_exactly_one(d.some(d.literal)),
    "linear": lambda d: d.model.add_linear_expression_in_domain(
        d.linear(), d.random.choice([d.domain(), d.domain().complement()])
    ),
    "int_div": lambda d: d.model.add_division_equality(d.affine(), d.affine(), d.affine()),
    "int_mod": lambda d: d.model.add_modulo_equality(d.affine(), d.affine(), d.affine() + 2),
    "int_prod": lambda d: d.model.add_multiplication_equality(d.affine(), d.some(d.affine, 0, 3)),
    "lin_max": lambda d: d.random.choice(
        [
            lambda: d.model.add_max_equality(d.affine(), d.some(d.linear, 1)),
            lambda: d.model.add_min_equality(d.affine(), d.some(d.linear, 1)),
            lambda: d.model.add_abs_equality(d.affine(), d.linear()),
        ]
    )(),
    "all_diff": lambda d: d.model.add_all_different(d.some(d.affine)),
    "element": lambda d: d.model.add_element(d.affine(), d.some(d.affine, 3), d.affine()),
    "table": lambda d: d.table(
        d.random.choice([d.model.add_allowed_assignments, d.model.add_forbidden_assignments])
    ),
    "automaton": Draw.automaton,
    "inverse": Draw.inverse,
    "circuit": Draw.circuit,
    "routes": Draw.routes,
    "reservoir": Draw.reservoir,
    "interval": lambda d: d.interval() and None,
    "no_overlap": lambda d: d.model.add_no_overlap(d.some(d.interval, 2, 3)),
    "no_overlap_2d": Draw.boxes,
    "cumulative": Draw.cumulative,
}


def random_model(random, kind):
    """A valid one, whose constraint of that kind is often enforced."""
    while True:
        draw = Draw(random)
        constraint = KINDS[kind](draw)
        if constraint is not None and random.random() < 0.4:
            constraint.only_enforce_if(draw.some(draw.literal, 1, 2))
        if random.random() < 0.3:
            KINDS[random.choice(["linear", "bool_or", "all_diff"])](draw)
        if not draw.model.validate():
            return draw.model


def variables_of(model):
    return [model.get_int_var_from_proto_index(k) for k in range(len(model.proto.variables))]


def enumerated(model):
    found = set()

    class Collector(cp_model.CpSolverSolutionCallback):
        def on_solution_callback(self):
            found.add(tuple(self.response_proto.solution))

    solver = cp_model.CpSolver()
    solver.parameters.enumerate_all_solutions = True
    solver.parameters.num_workers = 1
    solver.parameters.max_time_in_seconds = 10
    assert solver.solve(model, Collector()) in (cp_model.OPTIMAL, cp_model.INFEASIBLE)
    return found


def accepts(model, values):
    """Whether CP-SAT takes these values as a solution."""
    fixed = model.clone()
    for variable, value in zip(variables_of(fixed), values, strict=True):
        fixed.add(variable == value)
    solver = cp_model.CpSolver()
    solver.parameters.num_workers = 1
    return solver.solve(fixed) == cp_model.OPTIMAL
