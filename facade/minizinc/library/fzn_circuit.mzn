% MiniZinc's circuit has no self-loops, so one node alone makes none.
predicate fzn_circuit(array[int] of var int: x) =
  length(x) != 1 /\ unanim_circuit(x, unanim_first(x));
