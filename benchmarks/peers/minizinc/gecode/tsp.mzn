include "../common/tsp.mzn";
include "circuit.mzn";

constraint if cities > 1 then circuit(solution) :: domain endif;
