predicate fzn_global_cardinality_low_up(array[int] of var int: x, array[int] of int: cover,
    array[int] of int: lbound, array[int] of int: ubound) =
  if card(array2set(cover)) = length(cover) then
    unanim_cardinality(x, cover, [
      let { var max(lbound[i], 0)..min(ubound[i], length(x)): n } in n | i in index_set(cover)
    ])
  else
    forall(i in index_set(cover))(sum(v in x)(v = cover[i]) in lbound[i]..ubound[i])
  endif;
