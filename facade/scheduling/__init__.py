"""Tasks, resources and their schedules, written as ordinary constraints."""
