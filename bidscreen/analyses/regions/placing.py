"""A market's spellings of regions, gathered into groups and placed on the chosen map."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import pandas as pd

from bidscreen.analyses.regions import atlas, geojson, placing
from bidscreen.analyses.regions.atlas import Map
from bidscreen.analyses.regions.matching import Matcher, likely_maps, matcher, words
from bidscreen.bids.market import Market
from bidscreen.text import wording

OFF_THE_MAP = ""
FROM_THE_DATA, NO_MAP = "auto", "none"


@dataclass(frozen=True, eq=False)
class Placement:
    """`spellings` is indexed by the regions as written, commonest first. It has `tenders`,
    `region` (an id of `map`, or missing), `group` (the name it is shown under) and `note`.
    `fitting` are the bundled maps that the spellings point to."""

    map: Map | None
    spellings: pd.DataFrame
    fitting: Sequence[Map] = ()
    switched_off: bool = False

    def name_of(self, spelling: str) -> str:
        """The name that a region goes by, also for a spelling that the market does not have."""
        groups = self.spellings["group"]
        if spelling in groups.index:
            return groups[spelling]
        like = groups[groups.index.map(alike) == alike(spelling)]
        if like.empty and self.map and (id := matcher(self.map).match(spelling)):
            like = groups[self.spellings["region"] == id]
        return next(iter(like), spelling)

    def joined(self, market: Market) -> Market:
        """The market with one name for all spellings of a region."""
        codes, written = pd.factorize(market.tenders["region"])
        names = pd.array([self.name_of(spelling) for spelling in written], "str")
        if not (renamed := sorted((a, b) for a, b in zip(written, names, strict=True) if a != b)):
            return market
        return replace(
            market,
            tenders=market.tenders.assign(region=names.take(codes, allow_fill=True)),
            fingerprint=hashlib.sha256(f"{market.fingerprint}{renamed}".encode()).hexdigest()[:16],
        )

    @property
    def region_of_group(self) -> pd.Series:
        return self.spellings.drop_duplicates("group").set_index("group")["region"]

    @property
    def unplaced(self) -> pd.DataFrame:
        return self.spellings[self.spellings["region"].isna()]


def tenders_per_spelling(tenders: pd.DataFrame) -> dict[str, int]:
    counts = tenders["region"].value_counts().sort_index()
    return counts.sort_values(ascending=False, kind="stable").to_dict()


def find_maps(tenders: pd.DataFrame) -> list[Map]:
    """The bundled map that the regions point to: none, one, or several that fit equally."""
    return likely_maps(tenders_per_spelling(tenders), tenders["currency"].dropna().unique())


def place(
    tenders: pd.DataFrame,
    map: Map | None,
    assigned: Mapping[str, str] | None = None,
    fitting: Sequence[Map] = (),
) -> Placement:
    """`assigned` is the user's own word on a spelling: a region's id, or `OFF_THE_MAP`."""
    counts = tenders_per_spelling(tenders)
    names = {region.id: region.name for region in map.regions.values()} if map else {}
    lookup = matcher(map) if map else Matcher([])
    stated = {
        alike(spelling): id
        for spelling, id in (assigned or {}).items()
        if id in names or id == OFF_THE_MAP
    }
    rows = [_placed(spelling, lookup, names, stated) for spelling in counts]
    table = pd.DataFrame(rows, list(counts), ["region", "note"], "str")
    table.insert(0, "tenders", list(counts.values()))
    return Placement(map, table.assign(group=_groups(table["region"], lookup, names)), fitting)


def alike(spelling: str) -> str:
    return " ".join(words(spelling)) or spelling


def _placed(
    spelling: str, lookup: Matcher, names: Mapping[str, str], stated: Mapping[str, str]
) -> tuple[str | None, str]:
    if (id := stated.get(alike(spelling))) is not None:
        return (id, "Assigned by you") if id else (None, "Left off the map by you")
    found = lookup.candidates(spelling)
    if len(found) == 1:
        return found[0], "Matched"
    options = wording.listing((names[id] for id in found), "or")
    return None, f"Could be {options}" if found else "No region of this name"


def _groups(regions: pd.Series, lookup: Matcher, names: Mapping[str, str]) -> pd.Series:
    """A group goes by its commonest spelling, or by the map's name if it has only codes."""
    shown: dict[str, str] = {}
    loose: dict[str, str] = {}
    for spelling, id in regions.items():
        if pd.isna(id):
            loose.setdefault(alike(spelling), spelling)
        elif set(lookup.by_name(spelling)) == {id}:
            shown.setdefault(id, spelling)

    def group(spelling: str, id: str) -> str:
        if pd.isna(id):
            return loose[alike(spelling)]
        name = names[id]
        return shown.get(id) or (f"{name} (on the map)" if name in regions.index else name)

    return pd.Series([group(*pair) for pair in regions.items()], regions.index, "str")


@dataclass(frozen=True)
class MapChoice:
    """`assigned` has, for each map, a region's id per spelling. `upload` tells uploads apart."""

    map: str = FROM_THE_DATA
    assigned: dict[str, dict[str, str]] = field(default_factory=dict)
    upload: str = ""
    name_property: str = ""

    def place(
        self,
        tenders: pd.DataFrame,
        fitting_keys: Sequence[str],
        own_areas: Sequence[geojson.Area] = (),
    ) -> Placement:
        """`fitting_keys` are from `fitting_maps`."""
        if tenders["region"].isna().all():
            return replace(placing.place(tenders, None), switched_off=self.map == NO_MAP)
        fitting, map = [atlas.maps()[key] for key in fitting_keys], atlas.maps().get(self.map)
        if self.map == geojson.OWN:
            map = geojson.as_map(list(own_areas), self.name_property)
        elif self.map == FROM_THE_DATA and len(fitting) == 1:
            map = fitting[0]
        placed = placing.place(tenders, map, self.assigned.get(map.key) if map else None, fitting)
        return replace(placed, switched_off=self.map == NO_MAP)


def fitting_maps(tenders: pd.DataFrame) -> list[str]:
    """The keys of the maps that the regions point to. It goes through all the world's names."""
    return [map.key for map in placing.find_maps(tenders)] if tenders["region"].count() else []
