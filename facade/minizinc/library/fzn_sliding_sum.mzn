% Running totals tie all windows together, which pays only where the windows are long.
predicate fzn_sliding_sum(int: low, int: up, int: seq, array[int] of var int: vs) =
  let { array[int] of var int: x = array1d(vs); int: n = length(x) } in
  if seq <= 10 then
    forall(i in 0..n - seq)(
      sum(j in 1..seq)(x[i + j]) >= low /\ sum(j in 1..seq)(x[i + j]) <= up)
  else
    let { array[0..n] of var int: total } in
    total[0] = 0 /\ forall(i in 1..n)(total[i] = total[i - 1] + x[i]) /\
    forall(i in 0..n - seq)(total[i + seq] - total[i] >= low /\ total[i + seq] - total[i] <= up)
  endif;
