include "../common/sudoku.mzn";
include "all_different_int.mzn";

predicate unit(array[int] of var int: cells) = all_different_int(cells) :: domain;

ann: search = int_search(array1d(solution), dom_w_deg, indomain_min);
