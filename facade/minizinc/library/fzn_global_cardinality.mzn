predicate fzn_global_cardinality(array[int] of var int: x, array[int] of int: cover,
    array[int] of var int: counts) =
  if card(array2set(cover)) = length(cover) then
    unanim_cardinality(x, cover, counts)
  else
    forall(i in index_set(cover))(counts[i] = sum(v in x)(v = cover[i])) /\
    sum(counts) <= length(x)
  endif;
