"""The bundled towns and US counties: which area a set of names is from, and which place each means.

A `scope` is a list's key and, after a space, perhaps one of its states: "IN", or "US2 US-IN".
"""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from functools import cache, lru_cache
from itertools import islice
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from bidscreen.analyses.regions import atlas
from bidscreen.analyses.regions.matching import ANYWHERE, core, matcher, plain, words
from bidscreen.paths import BUNDLED
from bidscreen.text import wording
from bidscreen.text.languages import listed

PLACES = BUNDLED / "places" / "places.parquet"
COUNTIES = "US2"
DEGREES = ["latitude", "longitude"]

_PARTS = re.compile(r"[,;/|()、]|\s[-–]\s|-(?=[A-Z]{2}$)")
_AND = re.compile(r"(?i)\s(?:[&+]|and|und|et)\s")
_TOWN_WORDS, _STREETS = (frozenset(listed(f"places.{name}")) for name in ("towns", "streets"))
_NAMES_TRIED = 300
# The chance that a name which is no town's is spelt like one, and the odds that settle a country.
_BY_ACCIDENT, _CLEAR_ODDS = 1e-6, 100
_LEAST_FITTING, _OUTSIDE_THE_STATE = 0.25, 0.07
_VILLAGE, _CITY, _LARGE_CITY = 5_000, 50_000, 500_000
_SAME_PLACE_KM, _ONE_ADDRESS_KM = 10, 50


class Place(NamedTuple):
    """`name` is unique in its `list`, which is a country's code or `COUNTIES`."""

    name: str
    latitude: float
    longitude: float
    list: str = ""
    state: str = ""
    people: int = 0


@cache
def _table() -> pd.DataFrame:
    table = pd.read_parquet(PLACES)
    return table.assign(**table[DEGREES] / 100)


def title(scope: str) -> str:
    country = atlas.maps()[scope[:2]]
    state = country.regions.get(scope.partition(" ")[2])
    kind = "counties" if scope.startswith(COUNTIES) else "towns"
    return f"{state.name if state else country.title.partition(':')[0]}: {kind}"


def nearest_towns(points: pd.DataFrame) -> pd.DataFrame:
    """A town of some size for each latitude and longitude, with its distance in `km`."""
    from scipy.spatial import KDTree

    towns = _table()[_table()["people"] >= _VILLAGE]
    km, rows = KDTree(in_space(towns[DEGREES])).query(in_space(points[DEGREES]))
    return towns.take(rows).assign(km=km).set_axis(points.index)


def in_space(degrees: object) -> np.ndarray:
    """In kilometres from the middle of the Earth."""
    north, east = np.radians(np.asarray(degrees, float)).T
    ring = np.cos(north)
    return 6371 * np.column_stack([ring * np.cos(east), ring * np.sin(east), np.sin(north)])


def _all_near(places: list[Place], km: float) -> bool:
    points = in_space([(one.latitude, one.longitude) for one in places])
    return bool(np.linalg.norm(points - points[0], axis=1).max() <= km)


def _keys(name: str) -> tuple[str, str]:
    """As it is, and without a postcode or a word such as “city”."""
    bare = (word for word in words(name) if not (word in _TOWN_WORDS or word.isdigit()))
    return plain(name), re.sub("[市町村]$", "", "".join(bare))


def likely_scope(tenders: Mapping[str, int], currencies: Collection[str], country: str = "") -> str:
    """Where the commonest of these spellings are, each given with its tenders; else ""."""
    tenders = dict(islice(tenders.items(), _NAMES_TRIED))
    names = pd.DataFrame(
        [
            (spelling, part, *_keys(part))
            for spelling in tenders
            for part in {spelling, *_PARTS.split(_AND.sub(",", spelling))}
            if core(part) not in ANYWHERE and len(plain(part).encode()) > 2
        ],
        columns=["spelling", "part", "key", "bare"],
        dtype="str",
    )
    found = _called({*names["key"], *names["bare"]})
    names["key"] = names["key"].where(names["key"].isin(found["key"]), names["bare"])
    found = found[found["key"].isin(names["key"]) & found["list"].str.startswith(country)]
    towns, counties = (found[(found["list"] == COUNTIES) == wanted] for wanted in (False, True))
    in_counties, in_towns = _most_names(counties, "list"), _most_names(towns, "list")
    # Many a county is named like a town, and a county's name can be a far town's.
    better_in_a_state = in_counties == _most_names(counties, "state") > _most_names(towns, "state")
    if in_counties > in_towns or (in_counties == in_towns and better_in_a_state):
        key = COUNTIES
    else:
        key = country or _likely_country(towns, currencies)
    own = found[found["list"] == key]
    fitting = names.loc[names["key"].isin(own["key"]), "spelling"].unique()
    if sum(tenders[one] for one in fitting) <= _LEAST_FITTING * sum(tenders.values()):
        return ""
    return f"{key} {_likely_state(own, key == COUNTIES)}".strip()


def _likely_state(found: pd.DataFrame, complete: bool) -> str:
    """The one state that has nearly all of the names. In a `complete` list, one name can decide."""
    names = found.groupby("state")["key"].nunique().nlargest(2)
    first, second = [*names.tolist(), 0][:2]
    outside = found[~found["key"].isin(found["key"][found["state"] == names.index[0]])]
    # A far village may share its name with a local one that is not listed.
    against = outside.groupby("key")["people"].max().map(lambda n: 1 if n >= _CITY else 0.3).sum()
    clear = first - second >= (1 if complete else 2) and against <= _OUTSIDE_THE_STATE * first
    return names.index[0] if clear else ""


def _called(keys: Collection[str]) -> pd.DataFrame:
    """A row for each of these keys and each place of the world that has it."""
    lists = pc.split_pattern(pa.array(_table()["keys"]), " ")
    every = pc.list_flatten(lists)
    wanted = pc.is_in(every, pa.array(keys, every.type))
    found = _table().take(pc.list_parent_indices(lists).filter(wanted).to_numpy())
    return found.assign(key=pd.array(every.filter(wanted), "str"))


def _most_names(found: pd.DataFrame, by: str) -> int:
    return max(found.groupby(by)["key"].nunique(), default=0)


def _likely_country(found: pd.DataFrame, currencies: Collection[str]) -> str:
    """By Bayes' rule, as if tenders were spread like people. The rival of all is “no country”."""
    people = _table().groupby("list")["people"].sum()
    share = found.groupby(["list", "key"])["people"].sum().div(people, level="list")
    odds = np.log1p(share / _BY_ACCIDENT).groupby("list").sum()
    odds += np.log(people[odds.index].clip(lower=1) / people.sum())
    # A currency's code starts with its country's, as INR does.
    odds += np.log(_CLEAR_ODDS) * odds.index.isin([currency[:2] for currency in currencies])
    odds[""] = 0
    first, second = [*odds.nlargest(2).tolist(), 0][:2]
    return odds.idxmax() if first - second >= np.log(_CLEAR_ODDS) else ""


class Finder:
    """Looks spellings up in one scope. Between namesakes it never chooses."""

    def __init__(self, scope: str) -> None:
        key, _, self._state = scope.partition(" ")
        self._states = matcher(atlas.maps()[key[:2]])
        self._counties, self._by_key = key == COUNTIES, defaultdict[str, list[Place]](list)
        rows = _table()[_table()["list"] == key].sort_values(
            "people", ascending=False, kind="stable"
        )
        columns = (rows[name].tolist() for name in ("keys", *Place._fields))
        self._by_name = dict[str, Place]()
        for keys, *fields in zip(*columns, strict=True):
            place = self._by_name[fields[0]] = Place(*fields)
            for one in keys.split():
                self._by_key[one].append(place)

    def offered(self, spelling: str) -> list[str]:
        """Names to choose from: its namesakes, then the scope's places from the largest down."""
        own = (one for one in self._by_name.values() if self._state in ("", one.state))
        return [one.name for one in dict.fromkeys([*self.namesakes(spelling), *own])]

    def called(self, name: str) -> list[Place]:
        """The place with just this name, or else what `find` makes of it."""
        return [self._by_name[name]] if name in self._by_name else self.find(name)[0]

    def find(self, spelling: str) -> tuple[list[Place], str]:
        """The places that it names, and in words how they were found, or why not."""
        parts = [part for part in _PARTS.split(spelling) if plain(part)]
        whole, state = self._named(spelling), self._state
        stated = len(parts) > 1 and not whole and self._states.match(parts[-1])
        # “Delaware, Ohio” are two counties of Indiana.
        if stated and not (state and all(map(self._named, parts))):
            parts, state = parts[:-1], stated
        named = [whole] if whole else [f for part in parts for f in self._in_part(part, state)]
        places = list(dict.fromkeys(found[0] for found in named if len(found) == 1))
        if doubtful := next((found for found in named if len(found) > 1), None):
            options = [f"“{one.name}”" for one in doubtful[:3]] + ["others"] * (len(doubtful) > 3)
            return [], f"Could be {wording.listing(options, 'or')}"
        if not places:
            elsewhere = state and self.namesakes(spelling)
            return [], "Only in another state" if elsewhere else "No place of this name"
        if len(places) == 1:
            return places, "Matched" if whole else "Matched by a part of the name"
        if not (self._counties or _AND.search(spelling)) and _all_near(places, _ONE_ADDRESS_KM):
            return places[:1], "The first of places close together"
        if self._counties or all(self._named(one, state) for p in parts for one in _AND.split(p)):
            return places, "Counted in each"
        return [], "Names places that are far apart"

    def namesakes(self, name: str) -> list[Place]:
        """In the whole country, the largest first."""
        return next(filter(None, map(self._by_key.get, _keys(name))), [])

    def _in_part(self, part: str, state: str) -> list[list[Place]]:
        """The namesakes for each name in it."""
        if found := self._named(part, state):
            return [found]
        if len(several := _AND.split(part)) > 1:
            return [found for one in several for found in self._in_part(one, state)]
        said, named, start = words(part), [], 0
        # Among other words, a small town's name is more likely an accident.
        least = _VILLAGE if state else _CITY
        while start < len(said) and not self._counties:
            end = start + 1
            for length in (3, 2, 1):
                key = "".join(said[start : start + length])
                found = self._named(key, state) if len(key) > 4 and key in self._by_key else []
                if found and found[0].people >= least and key not in ANYWHERE:
                    end = start + length
                    named += [found] * _STREETS.isdisjoint(said[max(start - 2, 0) : end + 1])
                    break
            start = end
        return named

    def _named(self, name: str, state: str | None = None) -> list[Place]:
        """Outside the scope's own state, only a large city counts."""
        state = self._state if state is None else state
        found = self.namesakes(name)
        if state:
            cities = [one for one in found if one.people >= _LARGE_CITY and state == self._state]
            found = [one for one in found if one.state == state] or (cities and found)
        if self._counties or len(found) < 2:
            return found
        # A village is no rival to a town a hundred times its size, nor is a quarter of that town.
        first, least = found[0], min(_VILLAGE, found[0].people / 100)
        rivals = (one for one in found[1:] if one.people >= least or first.people < _CITY)
        return [first, *(one for one in rivals if not _all_near([first, one], _SAME_PLACE_KM))]


finder = lru_cache(maxsize=4)(Finder)
