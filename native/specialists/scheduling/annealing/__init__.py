"""Simulated annealing on schedules, for any objective and every kind of resource."""
