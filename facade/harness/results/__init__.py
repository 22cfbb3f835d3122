"""The one schema of comparison and benchmark results, and its CSV files."""
