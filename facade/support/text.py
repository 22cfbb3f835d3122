"""Users' text on its way out, where it must stay text."""


def escaped(line: str) -> str:
    """So that a line break or a terminal's control code in a name stays text."""
    return (
        line
        if line.isprintable()
        else "".join(repr(c)[1:-1] if not c.isprintable() else c for c in line)
    )


def printable(text: str) -> str:
    """The text with control characters, other than line ends, spelled out."""
    if text.replace("\n", "").isprintable():
        return text
    return "\n".join(map(escaped, text.split("\n")))


def plural(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
