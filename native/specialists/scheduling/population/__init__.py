"""A population of schedules, which is the quickest way to a short makespan."""
