predicate fzn_table_bool(array[int] of var bool: x, array[int, int] of bool: t) =
  if length(x) = 0 then index_set_1of2(t) != {}
  else unanim_table(x, [bool2int(cell) | cell in array1d(t)]) endif;
