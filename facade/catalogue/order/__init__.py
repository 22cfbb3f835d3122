"""Orders, permutations and channels between views of one choice."""
