"""The textbook algorithms, with the engine's propagators run one constraint at a time."""
