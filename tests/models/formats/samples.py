"""A small file of each kind, with the data that it holds."""

import numpy as np

from unanim import models

JOBSHOP = "# two jobs\n2 3\n0 4 2 0 1 7\n1 5 0 6 2 8\n"
KNAPSACK = "3 10\n5 4\n6 7\n8 9\n"
COLOURING = "c a path and a lone vertex\np edge 4 2\ne 2 1\ne 2 3\n"
TSP = """NAME: three
TYPE : TSP
DIMENSION:3
EDGE_WEIGHT_TYPE: EUC_2D
NODE_COORD_SECTION
1 0 0
2 3.0e0 4
3 0 -1.5
EOF
"""
RCPSP = """****************
jobs (incl. supersource/sink ):  3
RESOURCES
  - renewable                 :  2   R
  - nonrenewable              :  0   N
****************
PRECEDENCE RELATIONS:
jobnr.    #modes  #successors   successors
   1        1          2           2   3
   2        1          1           3
   3        1          0
****************
REQUESTS/DURATIONS:
jobnr. mode duration  R 1  R 2
----------------
  1      1     0       0    0
  2      1     8       4    5
  3      1     2       0    1
****************
RESOURCEAVAILABILITIES:
  R 1  R 2
   6    7
"""
SUDOKU = "1 . . 4\n. . . .\n. 3 . .\n. . 2 .\n"

SAMPLES = {
    "jobshop": (JOBSHOP, {"machines": [[0, 2, 1], [1, 0, 2]], "durations": [[4, 0, 7], [5, 6, 8]]}),
    "knapsack": (KNAPSACK, {"profits": [5, 6, 8], "weights": [[4, 7, 9]], "capacities": [10]}),
    "colouring": (COLOURING, {"vertices": 4, "edges": [[0, 1], [1, 2]]}),
    "tsp": (TSP, {"distances": [[0, 5, 2], [5, 0, 6], [2, 6, 0]]}),
    "rcpsp": (
        RCPSP,
        {
            "durations": [0, 8, 2],
            "demands": [[0, 4, 0], [0, 5, 1]],
            "capacities": [6, 7],
            "precedences": [[0, 1], [0, 2], [1, 2]],
        },
    ),
    "sudoku": (SUDOKU, {"givens": [[1, 0, 0, 4], [0, 0, 0, 0], [0, 3, 0, 0], [0, 0, 2, 0]]}),
}


def read(problem, content, folder):
    """The fields, as lists, of each instance in a file of this content."""
    path = folder / "sample.txt"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    fields = SAMPLES[problem][1]
    return [
        {field: np.asarray(getattr(instance, field)).tolist() for field in fields}
        for instance in models.find(problem).instances(data=path)
    ]
