array[int] of int: profit;
array[int, int] of int: weight;
array[int] of int: capacity;
% The items by falling profit per load.
array[int] of int: order;
% A redundant row, the profit less the priced capacities, which gives a linear program's bound
% and fixes items by their reduced profits.
array[int] of int: reduced;
int: ceiling;
int: scale;

set of int: Item = index_set(profit);
array[Item] of var 0..1: solution :: add_to_output;
var 0..sum(profit): objective;

constraint forall(row in index_set(capacity))(
  sum(item in Item)(weight[row, item] * solution[item]) <= capacity[row]);
constraint objective = sum(item in Item)(profit[item] * solution[item]);
constraint scale * objective <= ceiling + sum(item in Item)(reduced[item] * solution[item]);

ann: search = int_search([solution[item] | item in order], input_order, indomain_max);
