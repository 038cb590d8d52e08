"""Which region a spelling means, and which map a column of them. A tie is never broken by luck."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import cache, lru_cache

from bidscreen.analyses.regions import atlas
from bidscreen.analyses.regions.atlas import Map, Region
from bidscreen.text.languages import fold, listed

_APOSTROPHES = re.compile("['’‘`´ʻʼ]")
_BETWEEN_WORDS = re.compile(r"[\s!-/:-@\[-`{-~‐-―«»“”·]+")
_SHORT_FOR = listed("places.short_for")

_GENERIC = frozenset(listed("places.kinds") + listed("places.joiners"))


def words(name: str) -> list[str]:
    bare = _APOSTROPHES.sub("", fold(name)).replace("&", " and ")
    return [_SHORT_FOR.get(word, word) for word in _BETWEEN_WORDS.split(bare) if word]


def plain(name: str) -> str:
    """Equal for Zürich, zurich and ZURICH."""
    return "".join(words(name))


def core(name: str) -> str:
    """Equal for Kanton Zürich and Zurich Canton too."""
    return "".join(sorted(word for word in words(name) if word not in _GENERIC))


ANYWHERE = frozenset(
    core(f"{first}{gap}{second}{ending}")
    for first in ("", *listed("places.north_or_south"))
    for gap in ("", " ")
    for second in ("", *listed("places.east_or_west"))
    for ending in ("", "ern")
).union(listed("places.anywhere"))


class Matcher:
    """Looks a spelling up in one map, from the surest kind of likeness to the loosest."""

    def __init__(self, regions: Iterable[Region]) -> None:
        self._codes, self._names, self._others, self._cores = (defaultdict(set) for _ in range(4))
        for region in regions:
            for key in _code_keys(region):
                self._codes[key].add(region.id)
            self._names[plain(region.name)].add(region.id)
            for name in (region.name, *region.other_names):
                self._others[plain(name)].add(region.id)
                self._cores[core(name)].add(region.id)

    def match(self, spelling: str) -> str | None:
        found = self.candidates(spelling)
        return found[0] if len(found) == 1 else None

    def candidates(self, spelling: str) -> list[str]:
        """The ids of the regions that it could mean."""
        return sorted(self._codes.get(_unpadded(plain(spelling))) or self.by_name(spelling))

    def by_name(self, spelling: str) -> Collection[str]:
        key, loose = plain(spelling), core(spelling)
        exact = key and (self._names.get(key) or self._others.get(key))
        return exact or (loose and self._cores.get(loose)) or ()


def _code_keys(region: Region) -> list[str]:
    """CH-ZH, and ZH alone."""
    parts = [plain(code.partition("-")[2]) for code in region.codes]
    return [plain(code) for code in region.codes] + [_unpadded(part) for part in parts]


def _unpadded(key: str) -> str:
    return key.lstrip("0") if key.isdigit() else key


@lru_cache(maxsize=32)
def matcher(map: Map) -> Matcher:
    return Matcher(map.regions.values())


def likely_maps(tenders: Mapping[str, int], currencies: Collection[str]) -> list[Map]:
    """The bundled maps that best fit these spellings, each given with its number of tenders.

    A map must place most of the tenders. More than one is returned when the data cannot tell.
    """
    telling = {
        spelling: count
        for spelling, count in tenders.items()
        if not plain(spelling).isdigit() and core(spelling) not in ANYWHERE
    }
    needed = sum(tenders.values()) / 2
    placed = {
        map: sum(n for spelling, n in telling.items() if matcher(map).match(spelling))
        for map in _worth_trying(telling, needed)
    }
    most = max(placed.values(), default=0)
    best = [map for map, count in placed.items() if count == most > needed]
    # A currency's code starts with its country's, as CHF does.
    paid_in = {currency[:2] for currency in currencies}
    best = [map for map in best if map.country in paid_in] or best
    # Where both levels of a country fit, the first is meant.
    return list({map.country: map for map in reversed(best)}.values())[::-1]


def _worth_trying(tenders: Mapping[str, int], needed: float) -> list[Map]:
    known: Counter[str] = Counter()
    everywhere = _maps_by_name()
    for spelling, count in tenders.items():
        keys = {*everywhere.get(plain(spelling), ()), *everywhere.get(core(spelling), ())}
        known.update(dict.fromkeys(keys, count))
    return [atlas.maps()[key] for key in sorted(known) if known[key] > needed]


@cache
def _maps_by_name() -> dict[str, set[str]]:
    found = defaultdict(set)
    for map in atlas.maps().values():
        for region in map.regions.values():
            names = (region.name, *region.other_names)
            for key in (*_code_keys(region), *(f(name) for name in names for f in (plain, core))):
                found[key].add(map.key)
    return found
