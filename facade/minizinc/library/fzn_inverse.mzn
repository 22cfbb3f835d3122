predicate fzn_inverse(array[int] of var int: f, array[int] of var int: invf) =
  unanim_inverse(f, unanim_first(f), invf, unanim_first(invf));
