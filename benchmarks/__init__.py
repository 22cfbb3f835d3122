"""Benchmark suites, their runner and reports, and hand-written peer models."""
