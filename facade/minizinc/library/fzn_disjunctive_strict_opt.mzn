include "fzn_disjunctive_opt.mzn";

predicate fzn_disjunctive_strict_opt(array[int] of var opt int: s, array[int] of var int: d) =
  let { set of int: S = unanim_possible(s) } in
  forall(length in d)(length >= 0) /\
  fzn_disjunctive_opt(s, d) /\
  forall(i in S where lb(d[i]) <= 0, j in S where j > i \/ lb(d[j]) > 0)(
    absent(s[i]) \/ absent(s[j]) \/ unanim_apart(deopt(s[i]), d[i], deopt(s[j]), d[j])
  );
