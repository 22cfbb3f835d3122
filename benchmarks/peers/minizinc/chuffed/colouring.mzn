include "../common/colouring.mzn";
include "all_different.mzn";
include "seq_precede_chain.mzn";

constraint forall(clique in cliques where card(clique) > 1)(
  all_different([solution[vertex] | vertex in clique]));
% The colours that the clique leaves are interchangeable.
constraint if fixed > 0 then seq_precede_chain(in_order) endif;

ann: search = int_search(in_order ++ [objective], first_fail, indomain_min);
