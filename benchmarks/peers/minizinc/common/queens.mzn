int: n;
bool: counting;
array[1..n] of var 0..n - 1: solution;
array[int] of var int: middle_first = sort_by(solution, [abs(2 * row - n) | row in 1..n]);
