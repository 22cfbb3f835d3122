"""Circuits that stand for the routes of vehicles, with loads, times or optional visits."""
