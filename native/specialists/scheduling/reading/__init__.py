"""Reads tasks, their options and their resources, however the model writes them."""
