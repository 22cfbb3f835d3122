"""Constraints given by their allowed or forbidden tuples, or by an automaton."""
