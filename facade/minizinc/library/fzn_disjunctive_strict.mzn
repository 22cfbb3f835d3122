% Here, unlike in our own constraint, a task of no length may not lie inside another.
predicate fzn_disjunctive_strict(array[int] of var int: s, array[int] of var int: d) =
  unanim_no_overlap(s, d, []) /\
  forall(i in index_set(s) where lb(d[i]) <= 0, j in index_set(s) where j > i \/ lb(d[j]) > 0)(
    unanim_apart(s[i], d[i], s[j], d[j])
  );
