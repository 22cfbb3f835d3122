"""The steps by which `setup.py` compiles the hot modules. Nothing here is installed."""
