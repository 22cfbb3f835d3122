"""The peers that are written in OR-Tools."""
