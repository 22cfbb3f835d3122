"""The peers that run through MiniZinc: Gecode and Chuffed."""
