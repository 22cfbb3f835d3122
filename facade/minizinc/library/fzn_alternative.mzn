% Equations, unlike the standard span, show which task each alternative belongs to.
predicate fzn_alternative(var opt int: s0, var int: d0, array[int] of var opt int: s,
    array[int] of var int: d) =
  sum(i in index_set(s))(occurs(s[i])) = occurs(s0) /\
  (absent(s0) -> d0 = 0) /\
  forall(i in index_set(s))(occurs(s[i]) -> deopt(s[i]) = deopt(s0)) /\
  forall(i in index_set(s))(occurs(s[i]) -> d0 = d[i]);
