include "../common/knapsack.mzn";
