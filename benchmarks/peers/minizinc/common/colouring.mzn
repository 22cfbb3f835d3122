% The first `fixed` vertices of `order` are a clique.
% When optimising, `size` colours are known to be enough.
int: size;
array[int] of int: order;
int: fixed;
array[int] of set of int: cliques;
bool: optimising;

array[index_set(order)] of var 0..size - 1: solution :: add_to_output;
array[int] of var int: in_order = [solution[vertex] | vertex in order];
var fixed..max(fixed, size): objective;

constraint forall(place in 1..fixed)(in_order[place] = place - 1);
constraint if optimising then objective < size else objective = size endif;
constraint forall(colour in solution)(colour < objective);
