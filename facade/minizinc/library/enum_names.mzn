% In an output model that it saves, MiniZinc keeps an enum's names for `show(x)` but not for
% "\(x)", which calls `format`. These overloads turn the one into the other, in the files
% that follow this one.
function string: format($$E: x) = show(x);
function string: format(opt $$E: x) = show(x);
function string: format(set of $$E: x) = show(x);
function string: format(opt set of $$E: x) = show(x);
function string: format(var $$E: x) = show(x);
function string: format(var opt $$E: x) = show(x);
function string: format(var set of $$E: x) = show(x);
function string: format(array[$X] of $$E: x) = show(x);
function string: format(array[$X] of opt $$E: x) = show(x);
function string: format(array[$X] of set of $$E: x) = show(x);
function string: format(array[$X] of opt set of $$E: x) = show(x);
function string: format(array[$X] of var $$E: x) = show(x);
function string: format(array[$X] of var opt $$E: x) = show(x);
function string: format(array[$X] of var set of $$E: x) = show(x);

% Records and tuples.
function string: format($T: x) = show(x);
function string: format(var $T: x) = show(x);
function string: format(array[$X] of $T: x) = show(x);
function string: format(array[$X] of var $T: x) = show(x);
