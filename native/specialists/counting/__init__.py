"""Counting arguments: sums of rows that show what clause learning would take ages to."""
