"""Branch and bound, and dynamic programming, over the linear rows under a linear objective."""
