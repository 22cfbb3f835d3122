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
    parts = bundle[0].slices(hands) + bundle[1:]
    return [parts[first::hands] for first in range(min(hands, len(parts)))]
