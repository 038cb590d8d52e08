"""The user's own areas, such as districts or sales areas, from a GeoJSON file."""

import json
from collections import defaultdict
from collections.abc import Mapping
from typing import Any, TypedDict

import numpy as np

from bidscreen.analyses.regions.atlas import Map, Region
from bidscreen.analyses.regions.matching import Matcher
from bidscreen.analyses.regions.shapes import Polygon, Ring, wound
from bidscreen.errors import InputError

OWN = "own"
MOST_MEGABYTES = 50
MOST_AREAS = 5_000
# Points are snapped to a grid of this many steps across the map, which keeps shared borders.
_GRID = 2_000
_REMEDY = "Export the areas from your GIS as GeoJSON in WGS 84 (EPSG:4326)."


class Area(TypedDict):
    """Plain enough to be stored as JSON."""

    properties: dict[str, str]
    polygons: list[Polygon]


def read(content: bytes) -> list[Area]:
    """The file's polygons, thinned for the screen and wound for the chart."""
    features = _features(content)
    try:
        found = [(_properties(one), _polygons(one["geometry"])) for one in features]
    except (AttributeError, IndexError, KeyError, TypeError, ValueError) as error:
        raise InputError("The file holds an area whose outline is broken.", _REMEDY) from error
    found = [(properties, polygons) for properties, polygons in found if polygons]
    if not found:
        raise InputError("The file holds no areas, only points, lines or nothing.", _REMEDY)
    step = _extent([ring for _, polygons in found for one in polygons for ring in one]) / _GRID
    areas = [Area(properties=names, polygons=_thinned(shape, step)) for names, shape in found]
    areas = [area for area in areas if area["polygons"]]
    if not areas:
        raise InputError("The file's areas enclose nothing.", _REMEDY)
    if not name_properties(areas):
        raise InputError("The areas have no names.", "Give each a property with its name or code.")
    return areas


def name_properties(areas: list[Area]) -> list[str]:
    return list(dict.fromkeys(name for area in areas for name in area["properties"]))


def best_property(areas: list[Area], tenders: Mapping[str, int]) -> str:
    """The property that places most tenders, given the number for each spelling."""

    def merit(name: str) -> tuple[int, bool]:
        matcher = Matcher(as_map(areas, name).regions.values())
        placed = sum(n for spelling, n in tenders.items() if matcher.match(spelling))
        return placed, "name" in name.lower()

    return max(name_properties(areas), key=merit)


def as_map(areas: list[Area], name_property: str) -> Map:
    """Areas with the same name are one region, and those without one are left out."""
    outlines: dict[str, list[Polygon]] = defaultdict(list)
    for area in areas:
        if name := area["properties"].get(name_property):
            outlines[name] += area["polygons"]
    regions = {name: Region(name, name) for name in sorted(outlines)}
    return Map(OWN, "Your own areas", regions, dict(outlines))


def _features(content: bytes) -> list[Any]:
    if len(content) > MOST_MEGABYTES * 2**20:
        raise InputError(f"The file is over {MOST_MEGABYTES} MB.", "Simplify its outlines first.")
    try:
        document = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise InputError("The file is not JSON in UTF-8.", _REMEDY) from error
    kind = document.get("type") if isinstance(document, dict) else None
    if kind == "Topology":
        raise InputError("The file is TopoJSON, not GeoJSON.", _REMEDY)
    if kind == "Feature":
        return [document]
    if kind != "FeatureCollection" or not isinstance(document.get("features"), list):
        raise InputError("The file is JSON, but not a GeoJSON FeatureCollection.", _REMEDY)
    if len(document["features"]) > MOST_AREAS:
        raise InputError(f"The file has over {MOST_AREAS:,} areas.", "Keep those of your market.")
    return document["features"]


def _properties(feature: dict[str, Any]) -> dict[str, str]:
    given = {"id": feature.get("id")} | (feature.get("properties") or {})
    whole = {k: int(v) for k, v in given.items() if isinstance(v, float) and v.is_integer()}
    texts = {k: str(v).strip() for k, v in (given | whole).items() if type(v) in (str, int)}
    return {name: text for name, text in texts.items() if text}


def _polygons(geometry: dict[str, Any] | None) -> list[list[np.ndarray]]:
    if geometry is None:
        return []
    if geometry["type"] == "GeometryCollection":
        return [polygon for part in geometry["geometries"] for polygon in _polygons(part)]
    if geometry["type"] not in ("Polygon", "MultiPolygon"):
        return []
    parts = [geometry["coordinates"]] if geometry["type"] == "Polygon" else geometry["coordinates"]
    return [[np.array(ring, dtype=float)[:, [0, 1]] for ring in part] for part in parts if part]


def _extent(rings: list[np.ndarray]) -> float:
    points = np.concatenate(rings)
    if not (np.abs(points) <= (360, 90)).all():
        raise InputError("The file's coordinates are not longitudes and latitudes.", _REMEDY)
    return max(float(np.ptp(points, axis=0).max()), 1e-4)


def _thinned(polygons: list[list[np.ndarray]], step: float) -> list[Polygon]:
    """An area smaller than the grid keeps its outline, or its tenders would leave the map."""
    coarse = wound([_snapped(ring, step) for ring in polygon] for polygon in polygons)
    return coarse or wound([_snapped(ring, 1e-6) for ring in polygon] for polygon in polygons)


def _snapped(ring: np.ndarray, step: float) -> Ring:
    points = (np.round(ring / step) * step).round(6)
    moved = (points != np.roll(points, -1, axis=0)).any(axis=1)
    kept = points[moved].tolist() or points[:1].tolist()
    return kept + kept[:1]
