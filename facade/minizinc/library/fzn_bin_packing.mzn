predicate fzn_bin_packing(int: c, array[int] of var int: bin, array[int] of int: w) =
  if length(bin) = 0 then true
  else
    let { array[lb_array(bin)..ub_array(bin)] of var 0..c: load } in
    unanim_bin_packing(load, lb_array(bin), bin, w)
  endif;
