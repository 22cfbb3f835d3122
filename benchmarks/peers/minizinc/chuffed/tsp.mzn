include "../common/tsp.mzn";
include "circuit.mzn";

constraint if cities > 1 then chuffed_circuit(solution, 0) endif;
