include "../common/golomb.mzn";
include "all_different.mzn";

constraint all_different(distances) :: bounds;
