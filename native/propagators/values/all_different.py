"""Chooses the propagators for an all-different."""

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.loading.builder import Builder


def post_all_different(
    builder: Builder, variables: list[int], offsets: list[int], strength: str
) -> None:
    builder.add_distinct(builder.variables(variables), vec[i64](offsets))
