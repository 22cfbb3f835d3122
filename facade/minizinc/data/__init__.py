"""Gives JSON files and Python values the meaning that a `.dzn` file would have.

Only MiniZinc's JSON reader gives an array the index sets of its declaration, so the values go
through it. That reader also changes some values silently: it clamps integers to 32 bits, reflows
arrays of the wrong shape and leaves escapes undecoded. So each value is checked against its
declared type and written in a form that every version reads rightly, or else as MiniZinc code.
"""
