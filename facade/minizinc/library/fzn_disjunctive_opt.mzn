predicate fzn_disjunctive_opt(array[int] of var opt int: s, array[int] of var int: d) =
  let { set of int: S = unanim_possible(s) } in
  unanim_no_overlap([deopt(s[i]) | i in S], [d[i] | i in S], [occurs(s[i]) | i in S]);
