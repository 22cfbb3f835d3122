"""Write a constraint model once, solve it on any back end, and get the same answer."""
