"""Searches over lists of activities, for any objective and all declared kinds of resource."""
