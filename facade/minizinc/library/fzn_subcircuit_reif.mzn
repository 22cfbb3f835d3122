predicate fzn_subcircuit_reif(array[int] of var int: x, var bool: b) =
  unanim_subcircuit_reif(x, unanim_first(x), b);
