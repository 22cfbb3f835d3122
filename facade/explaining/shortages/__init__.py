"""Shortages: weighted sums of rules in which more is needed than is allowed."""
