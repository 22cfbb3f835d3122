int: box;
array[int, int] of int: givens;
int: side = box * box;
array[1..side, 1..side] of var 1..side: solution :: add_to_output;

constraint forall(row, column in 1..side where givens[row, column] > 0)(
  solution[row, column] = givens[row, column]);
constraint forall(line in 1..side)(unit(solution[line, ..]) /\ unit(solution[.., line]));
constraint forall(band, stack in 0..box - 1)(
  unit([solution[band * box + row, stack * box + column] | row, column in 1..box]));
