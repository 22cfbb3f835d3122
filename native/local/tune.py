import os


def tuned(name: str, default: float) -> float:
    return float(os.environ.get(name, default))
