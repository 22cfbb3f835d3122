include "schedule.mzn";
include "cumulative.mzn";
array[int, int] of int: demand;
array[int] of int: capacity;
% Pairs of tasks that cannot run together.
array[int] of int: one;
array[int] of int: other;

array[int] of var bool: order = [ordered(one[p], other[p]) | p in index_set(one)];
constraint forall(r in index_set(capacity))(
  let { set of int: users = {t | t in Task where demand[r, t] > 0} } in
  if sum(t in users)(demand[r, t]) <= capacity[r] then true
  elseif max(t in users)(demand[r, t]) > capacity[r] then false
  else cumulative([solution[t] | t in users], [duration[t] | t in users],
                  [demand[r, t] | t in users], capacity[r])
  endif);
