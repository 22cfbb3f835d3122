include "../common/golomb.mzn";
include "all_different_int.mzn";

constraint all_different_int(distances) :: bounds;
