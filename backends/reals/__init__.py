"""The adapters for models with real variables, which `Backend.for_reals` gives."""
