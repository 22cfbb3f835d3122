predicate fzn_subcircuit(array[int] of var int: x) =
  unanim_subcircuit(x, unanim_first(x));
