% Tasks in their time windows and order, to end before the horizon if a schedule reaches that.
array[int] of int: duration;
array[int] of int: earliest;
array[int] of int: latest;
array[int] of int: before;
array[int] of int: after;
set of int: last;
int: horizon;
bool: reached;

set of int: Task = index_set(duration);
array[Task] of var 0..horizon: solution :: add_to_output;
var 0..horizon: objective;

constraint forall(t in Task)(solution[t] in earliest[t]..latest[t]);
constraint forall(p in index_set(before))(
  solution[before[p]] + duration[before[p]] <= solution[after[p]]);
constraint forall(t in last)(solution[t] + duration[t] <= objective);
constraint objective <= horizon - reached;

% True if task a precedes task b, and false if it follows.
function var bool: ordered(int: a, int: b) :: promise_total =
  let {
    var bool: first;
    constraint first -> solution[a] + duration[a] <= solution[b];
    constraint not first -> solution[b] + duration[b] <= solution[a];
  } in first;
