include "../common/schedule.mzn";
include "disjunctive_strict.mzn";
array[int] of set of int: machines;

constraint forall(tasks in machines)(
  disjunctive_strict([solution[t] | t in tasks], [duration[t] | t in tasks]));

ann: search = int_search(solution ++ [objective], smallest, indomain_min);
