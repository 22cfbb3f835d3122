include "../common/colouring.mzn";
include "all_different_int.mzn";
include "value_precede_int.mzn";

constraint forall(clique in cliques where card(clique) > 1)(
  if card(clique) = 2 then solution[min(clique)] != solution[max(clique)]
  else all_different_int([solution[vertex] | vertex in clique]) endif);
% The colours that the clique leaves are interchangeable.
constraint forall(colour in fixed + 1..size - 1 where fixed > 0)(
  value_precede_int(colour - 1, colour, in_order));

% Counting colours upwards skips the hard proofs between the greedy number and the optimum.
ann: search = seq_search([
  int_search([objective], input_order, indomain_min),
  int_search(in_order, dom_w_deg, indomain_min)
]);
