"""Sets of small numbers held in one word."""

from typing import Final

from mypy_extensions import i64

# The widest word that compiled code turns into a Python `int` without allocating.
WORD: Final = 62


def bit(index: i64) -> i64:
    one: i64 = 1
    return one << index


def bits_below(index: i64) -> i64:
    return bit(index) - 1


def mask_if_less(left: i64, right: i64) -> i64:
    """All ones if `left < right`, else 0; it spares hot loops a branch that is hard to predict."""
    return (left - right) >> 63


def highest_bit(word: i64) -> i64:
    return i64(int(word).bit_length()) - 1


def lowest_bit(word: i64) -> i64:
    return highest_bit(word & -word)


def count_bits(word: i64) -> i64:
    word -= (word >> 1) & 0x1555555555555555
    word = (word & 0x3333333333333333) + ((word >> 2) & 0x3333333333333333)
    word = (word + (word >> 4)) & 0x0F0F0F0F0F0F0F0F
    return ((word * 0x0101010101010101) >> 56) & 0x7F
