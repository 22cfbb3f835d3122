include "../common/schedule.mzn";
include "gecode.mzn";
array[int] of set of int: machines;

array[int] of var bool: order = [ordered(a, b) | tasks in machines, a, b in tasks where a < b];
constraint forall(tasks in machines where card(tasks) > 1)(
  gecode_schedule_unary([solution[t] | t in tasks], [duration[t] | t in tasks]));

ann: search = seq_search([
  bool_search(order, dom_w_deg, indomain_min),
  int_search([objective] ++ solution, input_order, indomain_min)
]);
