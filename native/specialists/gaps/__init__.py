"""All-differents over differences of variables, as in rulers and Costas arrays."""
