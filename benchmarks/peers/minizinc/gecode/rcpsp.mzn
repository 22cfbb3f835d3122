include "../common/project.mzn";

ann: search = seq_search([
  int_search(solution, dom_w_deg, indomain_split),
  int_search([objective], input_order, indomain_min)
]);
