include "../common/project.mzn";

ann: search = int_search(solution ++ [objective], smallest, indomain_min);
