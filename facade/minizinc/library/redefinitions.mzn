include "nosets.mzn";

% No built-in is offered half-reified: MiniZinc 2.6 then gets the direction wrong in some places,
% as in `not (bool2int(x != y) >= z)`, and admits false solutions.

% Our globals. FlatZinc drops index sets, so `first` gives the first index of the array before it.
predicate unanim_all_different(array[int] of var int: x);
predicate unanim_all_different_except(array[int] of var int: x, set of int: ignored);
predicate unanim_bin_packing(array[int] of var int: loads, int: first,
                             array[int] of var int: bins, array[int] of int: sizes);
predicate unanim_cardinality(array[int] of var int: x, array[int] of int: values,
                             array[int] of var int: counts);
predicate unanim_circuit(array[int] of var int: x, int: first);
predicate unanim_circuit_reif(array[int] of var int: x, int: first, var bool: b);
predicate unanim_cumulative(array[int] of var int: s, array[int] of var int: d,
                            array[int] of var int: r, var int: capacity,
                            array[int] of var bool: present);
predicate unanim_inverse(array[int] of var int: f, int: first, array[int] of var int: g,
                         int: other_first);
predicate unanim_lex_less(array[int] of var int: x, array[int] of var int: y);
predicate unanim_lex_lesseq(array[int] of var int: x, array[int] of var int: y);
predicate unanim_no_overlap(array[int] of var int: s, array[int] of var int: d,
                            array[int] of var bool: present);
predicate unanim_no_overlap_2d(array[int] of var int: x, array[int] of var int: y,
                               array[int] of var int: dx, array[int] of var int: dy);
predicate unanim_regular(array[int] of var int: x, set of int: symbols, array[int] of int: moves,
                         int: start, set of int: accepting);
predicate unanim_regular_reif(array[int] of var int: x, set of int: symbols,
                              array[int] of int: moves, int: start, set of int: accepting,
                              var bool: b);
predicate unanim_subcircuit(array[int] of var int: x, int: first);
predicate unanim_subcircuit_reif(array[int] of var int: x, int: first, var bool: b);
predicate unanim_table(array[int] of var int: x, array[int] of int: cells);
predicate unanim_table_reif(array[int] of var int: x, array[int] of int: cells, var bool: b);

function int: unanim_first(array[int] of var int: x) =
  if length(x) = 0 then 1 else min(index_set(x)) endif;

% The tasks that are not known to be absent.
function set of int: unanim_possible(array[int] of var opt int: s) =
  {i | i in index_set(s) where ub(bool2int(occurs(s[i]))) = 1};

predicate unanim_apart(var int: a, var int: da, var int: b, var int: db) =
  a + da <= b \/ b + db <= a;

% Our own constraint is false for a negative size, so it gets only the boxes that cannot have one.
predicate unanim_sound_boxes(array[int] of var int: x, array[int] of var int: y,
                             array[int] of var int: dx, array[int] of var int: dy) =
  let { set of int: S = {i | i in index_set(x) where lb(dx[i]) >= 0 /\ lb(dy[i]) >= 0} } in
  unanim_no_overlap_2d([x[i] | i in S], [y[i] | i in S], [dx[i] | i in S], [dy[i] | i in S]);
