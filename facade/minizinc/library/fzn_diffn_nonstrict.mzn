predicate fzn_diffn_nonstrict(array[int] of var int: x, array[int] of var int: y,
    array[int] of var int: dx, array[int] of var int: dy) =
  let { set of int: S = {i | i in index_set(x) where min(lb(dx[i]), lb(dy[i])) < 0} } in
  unanim_sound_boxes(x, y, dx, dy) /\
  forall(i in S, j in index_set(x) where j > i \/ not (j in S))(
    dx[i] = 0 \/ dy[i] = 0 \/ dx[j] = 0 \/ dy[j] = 0 \/
    unanim_apart(x[i], dx[i], x[j], dx[j]) \/ unanim_apart(y[i], dy[i], y[j], dy[j])
  );
