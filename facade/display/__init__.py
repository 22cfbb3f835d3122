"""How models, results and running searches look in a terminal and in a notebook."""
