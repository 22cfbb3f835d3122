include "../common/sudoku.mzn";
include "all_different.mzn";

predicate unit(array[int] of var int: cells) = all_different(cells) :: domain;

ann: search = int_search(array1d(solution), first_fail, indomain_min);
