int: marks;
array[1..marks] of var 0..marks * marks: solution :: add_to_output;
var int: objective = solution[marks];

% Different gaps add up to at least 1 + 2 + 3 + ...
function int: shortest(int: gaps) = gaps * (gaps + 1) div 2;
function var int: distance(int: left, int: right) =
  let {
    var shortest(right - left)..marks * marks: span = solution[right] - solution[left];
    constraint span <= objective - shortest(marks - 1 - right + left);
  } in span;
array[int] of var int: distances =
  [distance(left, right) | left, right in 1..marks where left < right];

constraint solution[1] = 0;
constraint marks > 2 -> distances[1] < distances[length(distances)];

ann: search = int_search(solution, input_order, indomain_min);
