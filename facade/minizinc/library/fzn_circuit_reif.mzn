predicate fzn_circuit_reif(array[int] of var int: x, var bool: b) =
  if length(x) = 1 then not b else unanim_circuit_reif(x, unanim_first(x), b) endif;
