"""Dynamic programming for one linear row."""
