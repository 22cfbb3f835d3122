"""Tasks in time as a graph: a relaxation that takes little work to read."""
