"""Where each tender is drawn: at its coordinates, or in the towns or counties that it names.

Unlike `placing`, this changes no tender's region, and so no score.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from bidscreen.analyses.regions import atlas, gazetteer
from bidscreen.analyses.regions.atlas import Map, Region
from bidscreen.analyses.regions.gazetteer import COUNTIES, DEGREES, Place
from bidscreen.analyses.regions.placing import Placement, alike, tenders_per_spelling
from bidscreen.analyses.regions.shapes import Polygon, flattened, middle_of
from bidscreen.errors import InputError

# Coordinates are gathered in squares, from about 100 metres up, until the dots are few enough to
# be told apart and compared.
_FINEST_GRID, _TENDERS_PER_DOT, _MOST_DOTS = 0.001, 15, (60, 300)
_NEAR_KM = 100
OFF_THE_MAP = "Off the map"
_POINT = re.compile(r"(-?\d+(?:[.,]\d+)?)(?:[,;]? +|[,;](?=-?\d+\.))(-?\d+(?:[.,]\d+)?)")


@dataclass(frozen=True)
class PlaceChoice:
    """The user's own `scope`, and the fields of a `Place` per spelling; none leaves it off."""

    scope: str = ""
    assigned: dict[str, list] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Places:
    """spots: a row per `Place`, by its name. One that has an outline has its id as `area`.
    of_tender: the name for each tender's number. A tender that names several places is there twice.
    spellings: the regions as written, commonest first, with `tenders`, `places` and `note`.
    regions: their map, if the spots are regions.
    """

    spots: pd.DataFrame
    of_tender: pd.Series
    spellings: pd.DataFrame
    scope: str = ""
    regions: Map | None = None

    @classmethod
    def of_regions(cls, tenders: pd.DataFrame, placement: Placement) -> Self:
        spots = (
            placement.region_of_group.dropna().to_frame("area").reindex(columns=["area", *DEGREES])
        )
        of_tender = tenders["region"][tenders["region"].isin(spots.index)]
        return cls(spots, of_tender, placement.spellings, regions=placement.map)

    @cached_property
    def tenders(self) -> pd.Index:
        """The numbers of those that have a place."""
        return self.of_tender.index.unique()

    @cached_property
    def map(self) -> Map:
        """The outlines to draw on: one state alone, or else each country with a spot."""
        if self.regions:
            return self.regions
        states, shapes, regions = set(self.spots["state"]), dict[str, list](), {}
        in_counties = set(self.spots["state"][self.spots["area"].notna()])
        for country in (atlas.maps()[key] for key in sorted(set(self.spots["list"].str[:2]))):
            for id, region in country.regions.items():
                if id in in_counties:
                    shapes |= atlas.bundled_shapes(id)
                elif id in states or not (len(states) == 1 or region.remote):
                    shapes[id], regions[id] = country.shapes()[id], replace(region, remote=False)
        regions = {id: regions.get(id, Region(id, id)) for id in shapes}
        return Map("", gazetteer.title(self.scope) if self.scope else "Places", regions, shapes)

    @cached_property
    def plane(self) -> tuple[dict[str, list[Polygon]], pd.DataFrame, np.ndarray]:
        """Projected: the outlines, the spots with `x` and `y`, and the two corners of a frame."""
        areas = self.spots["area"]
        used, dot = set(areas), areas.isna().to_numpy()
        drawn = (id for id, one in self.map.regions.items() if id in used or not one.remote)
        outlines = {id: self.map.shapes()[id] for id in drawn}
        shapes, dots = flattened(outlines, self.spots[DEGREES[::-1]].to_numpy(float)[dot])
        points = np.zeros((len(areas), 2))
        points[dot] = dots
        points[~dot] = np.reshape([middle_of(shapes[id]) for id in areas[~dot]], (-1, 2))
        seen = np.concatenate([dots, *(part[0] for shape in shapes.values() for part in shape)])
        # Dots in one town would be a single blot on its state.
        if dot.all() and len(dots) > 2 and 0 < 5 * np.ptp(dots, 0).max() < np.ptp(seen, 0).max():
            seen = dots
        margin = np.ptp(seen, 0).max() * (0.15 if seen is dots else 0.02)
        frame = np.array([seen.min(axis=0) - margin, seen.max(axis=0) + margin])
        return shapes, areas.to_frame().assign(x=points[:, 0], y=points[:, 1]), frame


def locate(tenders: pd.DataFrame, placement: Placement, choice: PlaceChoice) -> Places:
    """`tenders` have their regions joined. Names are looked up only if that could place more."""
    tenders = tenders[:0] if placement.switched_off else tenders
    spots, by_point = _of_coordinates(tenders)
    others = tenders[["region"]].drop(index=by_point.index)
    counts = tenders_per_spelling(others)
    on_regions = len(Places.of_regions(others, placement).tenders)
    scope = choice.scope
    if not scope and on_regions < sum(counts.values()):
        country = placement.map.country if placement.map else ""
        scope = gazetteer.likely_scope(counts, tenders["currency"].dropna().unique(), country)
    found = _of_names(counts, scope, choice.assigned)
    in_towns = sum(n for spelling, n in counts.items() if found[spelling][0])
    if placement.map and not choice.scope and in_towns <= on_regions:
        # Bern and Zürich are cantons here, and not the towns.
        scope, found = "", _of_names(counts, "", choice.assigned)
    named = pd.DataFrame(
        [(spelling, *place) for spelling, (places, _) in found.items() for place in places],
        columns=["region", *Place._fields],
    ).astype({"region": "str", "name": "str"})
    by_name = others.reset_index(names="tender").merge(named[["region", "name"]])
    spots = pd.concat([spots, named.drop(columns="region")]).drop_duplicates("name")
    of_tender = pd.concat([by_point, by_name.set_index("tender")["name"]]).sort_index(kind="stable")
    told = [("; ".join(one.name for one in places), note) for places, note in found.values()]
    spellings = pd.DataFrame(told, list(counts), ["places", "note"], "str")
    spellings.insert(0, "tenders", list(counts.values()))
    spots = spots.astype(dict.fromkeys(DEGREES, float))
    spots = spots.assign(area=spots["name"].where(spots["list"] == COUNTIES)).set_index("name")
    return Places(spots, of_tender.astype("category"), spellings, scope)


def _of_names(
    spellings: Iterable[str], scope: str, assigned: Mapping[str, list]
) -> dict[str, tuple[list[Place], str]]:
    stated = {alike(spelling): fields for spelling, fields in assigned.items()}

    def found(spelling: str) -> tuple[list[Place], str]:
        if stated and (fields := stated.get(alike(spelling))) is not None:
            return ([Place(*fields)], "Placed by you") if fields else ([], "Left off by you")
        return gazetteer.finder(scope).find(spelling) if scope else ([], "Not looked up")

    return {spelling: found(spelling) for spelling in spellings}


def _of_coordinates(tenders: pd.DataFrame) -> tuple[pd.DataFrame, pd.Series]:
    """The dots, and each tender's. 0, 0 is at sea, and what systems write for “unknown”."""
    points = tenders[DEGREES].dropna()
    points = points[(points != 0).any(axis="columns")]
    if points.empty:
        return pd.DataFrame(columns=Place._fields), pd.Series(index=points.index, dtype="str")
    cells = (points // _FINEST_GRID).to_numpy(int)
    dot, distinct = pd.factorize(cells @ [1 << 20, 1])
    while len(distinct) > np.clip(len(points) / _TENDERS_PER_DOT, *_MOST_DOTS):
        cells = cells >> 1
        dot, distinct = pd.factorize(cells @ [1 << 20, 1])
    dots = _at_points(points.groupby(dot).mean())
    return dots, dots["name"].take(dot).set_axis(points.index)


def stated_place(spelling: str, where: str, scope: str) -> list:
    """What `PlaceChoice` keeps for a place's name, or for a typed latitude and longitude."""
    if where == OFF_THE_MAP:
        return []
    if point := _POINT.fullmatch(where.strip()):
        north, east = (float(one.replace(",", ".")) for one in point.groups())
        if abs(north) <= 90 and abs(east) <= 180:
            place = _at_points(pd.DataFrame([[north, east]], columns=DEGREES)).iloc[0]
            return [f"{spelling} ({north:g}, {east:g})", north, east, place["list"], place["state"]]
    if len(found := gazetteer.finder(scope).called(where) if scope else []) == 1:
        return list(found[0])
    raise InputError(
        f"“{where}” is neither one place of this list nor a point.",
        "Choose a place, or type its latitude and longitude, as in 26.44, 91.44.",
    )


def _at_points(points: pd.DataFrame) -> pd.DataFrame:
    """A `Place` for each latitude and longitude, named after the nearest town."""
    towns = gazetteer.nearest_towns(points)
    exact = points["latitude"].map("{:.4f}, ".format) + points["longitude"].map("{:.4f}".format)
    name = ("Near " + towns["name"]).where(towns["km"] <= _NEAR_KM, exact)
    name = name.mask(name.duplicated(keep=False), name + " (" + exact + ")")
    return towns.assign(name=name, **points)[list(Place._fields)]
