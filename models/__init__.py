"""Ready-made problems, one module each.

A module here is a problem, named after its file. Its `make(...)` returns an `Instance` from
keyword parameters, and its optional `read(path, ...)` one or several from a data file.
"""

from unanim.models.base.instance import Built, Instance
from unanim.models.base.registry import Parameter, Problem, find, names

__all__ = ["Built", "Instance", "Parameter", "Problem", "find", "names"]
