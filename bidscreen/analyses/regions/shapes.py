"""Polygons as a chart needs them."""

from collections.abc import Iterable, Mapping

import numpy as np

Ring = list[list[float]] | np.ndarray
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


def flattened(
    shapes: Mapping[str, list[Polygon]], dots: np.ndarray
) -> tuple[dict[str, list[Polygon]], np.ndarray]:
    """Both seen from above their middle with areas kept, on a plane from about -10 to 10.

    Plotly's own equal-area views leave a large country tiny, and Mercator inflates the north.
    """
    rings = [ring for shape in shapes.values() for polygon in shape for ring in polygon]
    longitude, latitude = np.radians(np.concatenate([*rings, dots])).T
    longitude -= np.angle(np.exp(1j * longitude).mean())
    middle = latitude.mean()
    # Lambert's azimuthal projection.
    ahead, up = np.cos(latitude) * np.cos(longitude), np.sin(latitude)
    x, y = np.cos(latitude) * np.sin(longitude), np.cos(middle) * up - np.sin(middle) * ahead
    nearness = 1 + np.sin(middle) * up + np.cos(middle) * ahead
    points = np.column_stack([x, y]) / np.sqrt(nearness.clip(1e-6))[:, None]
    points = (points * 10 / np.abs(points).max()).round(4)
    flat = iter(np.split(points, np.cumsum([len(ring) for ring in rings])))
    # As arrays, since Plotly copies a chart several times, and a list number by number.
    moved: dict[str, list[Polygon]] = {
        id: [[next(flat) for _ in polygon] for polygon in shape] for id, shape in shapes.items()
    }
    # Rounding can turn a sliver inside out.
    return {id: wound(shape) for id, shape in moved.items()}, next(flat)


def middle_of(shape: list[Polygon]) -> np.ndarray:
    outline = np.array(max((polygon[0] for polygon in shape), key=len, default=[[0, 0]]))
    return (outline.min(axis=0) + outline.max(axis=0)) / 2


def area(ring: Ring) -> float:
    """In square degrees; positive for a ring that runs anticlockwise."""
    x, y = (np.array(ring) - ring[0]).T
    return round(float(x[:-1] @ y[1:] - x[1:] @ y[:-1]) / 2, 14)


def _turned(ring: Ring, clockwise: bool) -> Ring:
    return ring if (area(ring) < 0) == clockwise else ring[::-1]
