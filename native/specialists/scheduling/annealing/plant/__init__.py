"""Adds to the activities all that placing them needs: arcs, calendars, uses and goals."""
