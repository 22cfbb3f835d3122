include "../common/queens.mzn";
include "all_different_int.mzn";
predicate all_different_offset(array[int] of int: offsets, array[int] of var int: x);

constraint all_different_int(solution);
constraint all_different_offset([row | row in 1..n], solution);
constraint all_different_offset([n - row | row in 1..n], solution);

% First-fail with the lowest value places most queens without failing, but may get stuck near the
% end. A few random queens make each restart differ.
array[int] of var int: scattered = middle_first[1..if counting then 0 else min(n, 20) endif];

ann: search = seq_search([
  int_search(scattered, input_order, indomain_random),
  int_search(middle_first, first_fail, indomain_min)
]);
output if counting then [] else [show(solution)] endif;
