"""Deals out bundles of parts. In a bundle, larger parts come first."""

from unanim.native.solving.parts import Part

Bundle = list[Part]


def take_bundle(bundles: list[Bundle], takers: int) -> Bundle:
    """Remove one for the first of so many takers, and leave some for the others if it can."""
    if len(bundles) < takers:
        bundles += dealt(bundles.pop(), takers - len(bundles))[::-1]
    return bundles.pop()


def dealt(bundle: Bundle, hands: int) -> list[Bundle]:
    """Up to so many bundles. The first part often outweighs all others, so it is cut up too."""
    parts = _slices(bundle[0], hands) + bundle[1:]
    return [parts[first::hands] for first in range(min(hands, len(parts)))]


def _slices(part: Part, most: int) -> list[Part]:
    """Ranges of the variable with the fewest values, on which search would branch next."""
    domains = {
        place: part.values.get(place) or range(lower, upper + 1)
        for place, (lower, upper) in enumerate(zip(part.lower, part.upper, strict=True))
        if lower < upper
    }
    if part.learning or not domains:
        return [part]
    sizes = {
        place: len(values) if isinstance(values, list) else values[-1] - values[0] + 1
        for place, values in domains.items()
    }
    place = min(sizes, key=sizes.__getitem__)
    values, size, count = domains[place], sizes[place], min(most, sizes[place])
    slices = []
    for number in range(count):
        piece = Part(part.lower[:], part.upper[:], part.values)
        piece.lower[place] = values[size * number // count]
        piece.upper[place] = values[size * (number + 1) // count - 1]
        piece.learning = part.learning
        if place in part.values:
            kept = part.values[place][size * number // count : size * (number + 1) // count]
            piece.values = part.values | {place: kept}
        slices.append(piece)
    return slices[::-1]
