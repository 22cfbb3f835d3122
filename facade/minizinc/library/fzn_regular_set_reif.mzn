predicate fzn_regular_set_reif(array[int] of var int: x, int: Q, set of int: S,
    array[int, int] of int: d, int: q0, set of int: F, var bool: b) =
  unanim_regular_reif(x, S, array1d(d), q0, F, b);

predicate fzn_regular_reif(array[int] of var int: x, int: Q, set of int: S,
    array[int, int] of int: d, int: q0, set of int: F, var bool: b) =
  fzn_regular_set_reif(x, Q, S, d, q0, F, b);
