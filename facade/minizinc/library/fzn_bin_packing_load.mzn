predicate fzn_bin_packing_load(array[int] of var int: load, array[int] of var int: bin,
    array[int] of int: w) =
  unanim_bin_packing(load, unanim_first(load), bin, w);
