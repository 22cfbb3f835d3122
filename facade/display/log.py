"""The log of a run, which goes through `logging`."""

from time import monotonic
from typing import Any

from unanim.backend import Log
from unanim.display.progress import standing_parts
from unanim.errors import ModelError

LOGGER = "unanim"


def open_log(is_wanted: object) -> Log | None:
    """Lines go to the program's handlers if they take `INFO` from us, and else to standard error.

    Either way, the program's own set-up of `logging` stays as it is.
    """
    if not isinstance(is_wanted, bool):
        raise ModelError(f"log is True or False, not {is_wanted!r:.80}")
    if not is_wanted:
        return None
    import logging

    logger, began = logging.getLogger(LOGGER), monotonic()
    if not (logger.isEnabledFor(logging.INFO) and logger.hasHandlers()):
        logger = logging.Logger(LOGGER)
        logger.addHandler(logging.StreamHandler())
    return lambda line: logger.info("%8.3f s  %s", monotonic() - began, line)


def improvement_line(objective: Any, bound: Any, finder: str) -> str:
    parts = ["a solution"] if objective is None else standing_parts(objective, bound)
    return ", ".join(parts) + (f" ({finder})" if finder else "")
