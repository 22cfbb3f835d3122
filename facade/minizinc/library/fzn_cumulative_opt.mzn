predicate fzn_cumulative_opt(array[int] of var opt int: s, array[int] of var int: d,
    array[int] of var int: r, var int: b) =
  let { set of int: S = unanim_possible(s) } in
  unanim_cumulative([deopt(s[i]) | i in S], [d[i] | i in S], [r[i] | i in S], b,
                    [occurs(s[i]) | i in S]);
