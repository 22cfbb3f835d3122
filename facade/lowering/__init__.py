"""Turns a model into flat tables, in one pass shared by all back ends."""
