"""Cutting planes. Floating point chooses them, and each is then derived in exact integers."""
