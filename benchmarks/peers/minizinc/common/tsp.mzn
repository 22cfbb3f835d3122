include "inverse.mzn";

array[int, int] of int: distance;
int: cities = card(index_set_1of2(distance));
set of int: City = 0..cities - 1;
array[City, City] of int: length = array2d(City, City, distance);

array[City] of var City: solution :: add_to_output;
array[City] of var City: previous;
array[City] of var int: leaving = array1d(City, [length[city, solution[city]] | city in City]);
array[City] of var int: arriving = array1d(City, [length[previous[city], city] | city in City]);
var int: objective = sum(leaving);

constraint inverse(solution, previous);
constraint objective = sum(arriving);
constraint cities > 1 -> forall(city in City)(solution[city] != city);
% A symmetric tour can be turned round.
constraint cities > 2 /\ forall(a, b in City)(length[a, b] = length[b, a]) ->
  solution[0] < previous[0];

ann: search = seq_search([
  int_search(array1d(leaving) ++ array1d(arriving), max_regret, indomain_min),
  int_search(solution, first_fail, indomain_min)
]);
