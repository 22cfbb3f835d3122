predicate fzn_table_bool_reif(array[int] of var bool: x, array[int, int] of bool: t,
    var bool: b) =
  if length(x) = 0 then b = (index_set_1of2(t) != {})
  else unanim_table_reif(x, [bool2int(cell) | cell in array1d(t)], b) endif;
