"""Models too large for brute force, each built around a solution that is chosen first."""

# Importing these registers their shapes.
from unanim.harness.fuzzing.planted import puzzles, reals, rosters, routes, schedules, sums

__all__ = ["puzzles", "reals", "rosters", "routes", "schedules", "sums"]
