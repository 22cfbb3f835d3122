include "../common/queens.mzn";
include "all_different.mzn";

constraint all_different(solution);
constraint all_different([solution[row] + row | row in 1..n]);
constraint all_different([solution[row] - row | row in 1..n]);

ann: search =
  int_search(if counting then middle_first else solution endif, first_fail, indomain_median);
output [show(solution)];
