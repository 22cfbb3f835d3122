predicate fzn_bin_packing_capa(array[int] of int: c, array[int] of var int: bin,
    array[int] of int: w) =
  unanim_bin_packing([let { var 0..most: load } in load | most in c], unanim_first(c), bin, w);
