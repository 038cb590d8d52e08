"""Polygons as a chart needs them."""

from collections.abc import Iterable

import numpy as np

Ring = list[list[float]]
Polygon = list[Ring]


def wound(polygons: Iterable[Polygon]) -> list[Polygon]:
    """Outer rings clockwise and holes the other way, without rings that enclose nothing.

    That is the reverse of GeoJSON's rule, but Plotly fills the rest of the globe otherwise.
    """
    return [
        [_turned(outer, clockwise=True), *(_turned(h, clockwise=False) for h in holes if area(h))]
        for outer, *holes in polygons
        if area(outer)
    ]


def area(ring: Ring) -> float:
    """In square degrees; positive for a ring that runs anticlockwise."""
    x, y = (np.array(ring) - ring[0]).T
    return round(float(x[:-1] @ y[1:] - x[1:] @ y[:-1]) / 2, 14)


def _turned(ring: Ring, clockwise: bool) -> Ring:
    return ring if (area(ring) < 0) == clockwise else ring[::-1]
