predicate fzn_regular_set(array[int] of var int: x, int: Q, set of int: S,
    array[int, int] of int: d, int: q0, set of int: F) =
  unanim_regular(x, S, array1d(d), q0, F);

% From MiniZinc 2.8.1, the standard library expects this older name here too.
predicate fzn_regular(array[int] of var int: x, int: Q, set of int: S,
    array[int, int] of int: d, int: q0, set of int: F) =
  fzn_regular_set(x, Q, S, d, q0, F);
