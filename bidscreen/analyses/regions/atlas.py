"""The bundled maps: first-level regions of every country, and the second level of a few."""

import gzip
import json
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, lru_cache

from bidscreen.analyses.regions.shapes import Polygon, wound
from bidscreen.paths import BUNDLED

NAMES = BUNDLED / "boundaries" / "names.json.gz"
SHAPES = BUNDLED / "boundaries" / "shapes.zip"
COUNTIES = BUNDLED / "places" / "counties.zip"


@dataclass(frozen=True)
class Region:
    """`id` is the ISO 3166-2 code where there is one. A `remote` region, such as Hawaii, would
    shrink the rest of the map, and is drawn only when it has tenders."""

    id: str
    name: str
    codes: tuple[str, ...] = ()
    other_names: tuple[str, ...] = ()
    remote: bool = False


@dataclass(frozen=True, eq=False)
class Map:
    """A bundled map's `key` starts with its country's code. Only the user's own has `outlines`."""

    key: str
    title: str
    regions: Mapping[str, Region]
    outlines: Mapping[str, list[Polygon]] | None = None

    @property
    def country(self) -> str:
        return self.key[:2]

    def shapes(self) -> Mapping[str, list[Polygon]]:
        return self.outlines or bundled_shapes(self.key)


@cache
def maps() -> dict[str, Map]:
    return {
        key: Map(key, entry["title"], {row[0]: _region(*row) for row in entry["regions"]})
        for key, entry in json.loads(gzip.decompress(NAMES.read_bytes())).items()
    }


def _region(id: str, name: str, codes: list[str], other_names: list[str], remote: bool) -> Region:
    return Region(id, name, tuple(codes), tuple(other_names), remote)


@lru_cache(maxsize=64)
def bundled_shapes(key: str) -> dict[str, list[Polygon]]:
    """A map's regions, or for a state's code, such as US-IN, its counties."""
    with zipfile.ZipFile(COUNTIES if "-" in key else SHAPES) as archive:
        return {id: wound(polygons) for id, polygons in json.loads(archive.read(key)).items()}
