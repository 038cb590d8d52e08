"""Build data/bundled/boundaries/ from Natural Earth's 1:10m admin-1 layer (public domain).

    python -m scripts.build_boundaries ne_10m_admin_1_states_provinces_lakes.shp

Beside bidscreen it needs pyshp, shapely (2.1 or later) and pycountry, which the product does not.
pycountry supplies today's ISO 3166-2 codes where the layer's are out of date.
"""

import gzip
import json
import sys
import zipfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pycountry
import shapefile
import shapely

from bidscreen.analyses.regions import atlas
from bidscreen.analyses.regions.matching import core, plain
from scripts import boundary_corrections as corrections

# Borders keep detail down to this share of a country's width, about a pixel on the page.
_DETAIL = 1 / 700
# Degrees of sea beyond which land is left out of a country's usual frame.
_REMOTE = 6
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})


@dataclass(frozen=True)
class Area:
    id: str
    codes: list[str]  # the current one first
    names: list[str]  # the one to show first
    nicknames: list[str]  # less reliable than the names
    shape: Any
    row: dict[str, Any]


def main(path: str) -> None:
    index, shapes = {}, {}
    for key, title, areas in sorted(maps(path), key=lambda made: made[0]):
        outlines, remote = draw(areas)
        regions = [
            [area.id, area.names[0], area.codes, other_names(area, areas), is_remote]
            for area, is_remote in zip(areas, remote, strict=True)
        ]
        index[key] = {"title": title, "regions": regions}
        shapes[key] = {area.id: outline for area, outline in zip(areas, outlines, strict=True)}
    atlas.NAMES.parent.mkdir(parents=True, exist_ok=True)
    atlas.NAMES.write_bytes(gzip.compress(as_json(index), mtime=0))
    with zipfile.ZipFile(atlas.SHAPES, "w") as archive:
        for key, outlines in shapes.items():
            archive.writestr(zipfile.ZipInfo(key), as_json(outlines), zipfile.ZIP_DEFLATED, 9)
    print(f"{len(index)} maps, {sum(map(len, shapes.values())):,} regions")


def as_json(document: object) -> bytes:
    return json.dumps(document, ensure_ascii=False, separators=(",", ":")).encode()


def maps(path: str) -> Iterator[tuple[str, str, list[Area]]]:
    areas = [read(feature) for feature in shapefile.Reader(path).iterShapeRecords()]
    # By the code rather than the layer's country, which files Crimea under Russia.
    countries = grouped((a for a in areas if a.names), lambda area: area.row["iso_3166_2"][:2])
    for country, members in countries.items():
        if not country.isalpha():
            continue
        title = Counter(area.row["admin"] for area in members).most_common(1)[0][0]
        members = tell_apart(with_current_codes(country, members))
        if country in corrections.TWO_LEVELS:
            attribute, first, second = corrections.TWO_LEVELS[country]
            yield country, f"{title}: {first}", first_level(members, attribute)
            yield f"{country}2", f"{title}: {second}", members
        else:
            yield country, title, members


def read(feature: Any) -> Area:
    row = feature.record.as_dict()
    filed_as = (row["iso_3166_2"], row["adm1_code"])
    for key in filed_as:
        row |= corrections.ATTRIBUTES.get(key, {})
    code = row["iso_3166_2"]
    at_home = [name for name, where in corrections.HOME_LANGUAGES.items() if code[:2] in where]
    names = [shown_name(row), row["name"]]
    names += [row[f"name_{language}"] for language in (*corrections.LANGUAGES, *at_home)]
    if row["name"] and row["type_en"]:
        names.append(f"{row['name']} {row['type_en']}")
    others = "|".join(row[name] for name in ("name_alt", "name_local", "gn_name"))
    # The layer's `postal` is left out: it gives Obwalden NW and Basel-Landschaft BS.
    nicknames = [*others.split("|"), row["abbrev"]]
    for key in corrections.NAMES.keys() & filed_as:
        names, nicknames = corrections.NAMES[key].split("|"), []
    codes = [] if code.endswith("~") else [code]
    shape = shapely.make_valid(shapely.geometry.shape(feature.shape), method="structure")
    return Area(row["adm1_code"], codes, [name for name in names if name], nicknames, shape, row)


def shown_name(row: dict[str, Any]) -> str:
    if not row["iso_3166_2"].startswith("RU"):
        return row["name"]
    return row["name_en"] + " Oblast" * ("Oblast" in row["gn_name"])


def with_current_codes(country: str, areas: list[Area]) -> list[Area]:
    """Replace placeholders, withdrawn codes and repeated codes, going by the official names."""
    official = {one.code: one for one in pycountry.subdivisions.get(country_code=country) or ()}
    uses = Counter(code for area in areas for code in area.codes)
    sound = {code for code in uses if code in official and uses[code] == 1}
    nested = 2 * sum(bool(official[code].parent_code) for code in sound) > len(sound)
    if country in corrections.RENUMBERED:
        sound = set()
    free = [one for one in official.values() if one.code not in sound]

    def recoded(area: Area) -> Area:
        if sound.intersection(area.codes):
            return area
        called = {core(name) for name in (*area.names, area.row["gn_name"])}
        named = [one for one in free if core(one.name) in called]
        fits = [one.code for one in named if bool(one.parent_code) == nested]
        former = [code for code in area.codes if code not in official and uses[code] == 1]
        return replace(area, codes=(fits if len(fits) == 1 else []) + former)

    return [recoded(area) for area in areas]


def tell_apart(areas: list[Area]) -> list[Area]:
    """Give each region a name and an id of its own. A code that two still claim goes to neither."""
    by_name = grouped(with_cities_apart(areas), lambda area: plain(area.names[0])).values()
    areas = [area for namesakes in by_name for area in renamed(namesakes)]
    uses = Counter(code for area in areas for code in area.codes)
    areas = [replace(area, codes=[c for c in area.codes if uses[c] == 1]) for area in areas]
    areas = [replace(area, id=next(iter(area.codes), area.id)) for area in areas]
    return sorted(areas, key=lambda area: area.id)


def with_cities_apart(areas: list[Area]) -> list[Area]:
    """Beside an Almaty City, "Almaty" could mean either, so it is the name of both."""
    shown = {area.names[0] for area in areas}

    def apart(area: Area) -> Area:
        name = area.names[0]
        if f"{name} City" in shown:
            return replace(area, names=[f"{name} {area.row['type_en'] or 'Region'}", *area.names])
        if name.endswith(" City") and name.removesuffix(" City") in shown:
            return replace(area, names=[*area.names, name.removesuffix(" City")])
        return area

    return [apart(area) for area in areas]


def renamed(namesakes: list[Area]) -> list[Area]:
    if len(namesakes) == 1:
        return namesakes
    if len({area.row["iso_3166_2"] for area in namesakes}) == 1:
        english = [area.row["name_en"] for area in namesakes]
        if len({core(name) for name in english}) == 1:
            return [joined(namesakes)]
    for pattern in ("{name} ({type_en})", "{name} ({name_en})", "{name} ({adm1_code})"):
        shown = [pattern.format(**area.row) for area in namesakes]
        if len({plain(name) for name in shown}) == len(shown) and "()" not in "".join(shown):
            break
    return [replace(a, names=[name, *a.names]) for a, name in zip(namesakes, shown, strict=True)]


def joined(parts: list[Area]) -> Area:
    return replace(
        parts[0],
        codes=list(dict.fromkeys(code for part in parts for code in part.codes)),
        names=[name for part in parts for name in part.names],
        shape=shapely.union_all([part.shape for part in parts]),
    )


def first_level(areas: list[Area], attribute: str) -> list[Area]:
    made = []
    for name, parts in grouped(areas, lambda area: area.row[attribute]).items():
        code, *names = corrections.FIRST_LEVEL[name].split("|")
        made.append(Area(code, [code], [*names, name], [], joined(parts).shape, {}))
    return sorted(made, key=lambda area: area.id)


def other_names(area: Area, areas: list[Area]) -> list[str]:
    """Its further spellings, without nicknames that are another region's name."""
    taken = {core(other.names[0]) for other in areas} - {core(area.names[0])}
    names = area.names + [name for name in area.nicknames if core(name) not in taken]
    if area.id[:2] in ("AT", "CH", "DE"):
        names += [name.translate(_UMLAUTS) for name in names]
    distinct = {plain(name): name for name in reversed(names) if len(plain(name)) > 1}
    return sorted(name for name in distinct.values() if name != area.names[0])


def draw(areas: list[Area], detail: float = _DETAIL) -> tuple[list[list], list[bool]]:
    """Each region's polygons, simplified with shared borders kept, and whether it is remote."""
    shapes = shapely.transform([area.shape for area in areas], across_date_line(areas))
    boxes = shapely.envelope(shapely.get_parts(shapes))
    reach = shapely.union_all(shapely.buffer(boxes, _REMOTE / 2, quad_segs=1))
    home = max(
        shapely.get_parts(reach),
        key=lambda land: (shapely.intersects(shapes, land).sum(), land.area),
    )
    remote = ~shapely.intersects(shapes, home)
    shapes[~remote] = shapely.intersection(shapes[~remote], home)
    west, south, east, north = shapely.total_bounds(shapes[~remote])
    tolerance = np.sqrt((east - west) * (north - south)) * detail
    decimals = 2 if tolerance > 0.03 else 3 if tolerance > 0.003 else 4
    simple = shapely.coverage_simplify(shapes, tolerance)
    return [polygons(shape, tolerance, decimals) for shape in simple], remote.tolist()


def across_date_line(areas: list[Area]) -> Callable[[np.ndarray], np.ndarray]:
    """Longitudes run on past 180, so that Chukotka stays beside the rest of Russia."""
    west, _, east, _ = shapely.total_bounds([area.shape for area in areas])
    if east - west < 300 or areas[0].row.get("iso_a2") == "AQ":
        return lambda points: points
    return lambda points: points + np.outer(points[:, 0] < 0, [360, 0])


def polygons(shape: Any, tolerance: float, decimals: int) -> list:
    """Islands too small to see are dropped, unless they are all that a region has."""
    parts = sorted(shapely.get_parts(shape), key=lambda part: -part.area)
    visible = parts[:1] + [part for part in parts[1:] if part.area > tolerance**2]
    decimals += 2 * (parts[0].area < tolerance**2)
    rings = ([part.exterior, *part.interiors] for part in visible)
    return [[np.round(ring.coords, decimals).tolist() for ring in part] for part in rings]


def grouped(areas: Iterable[Area], key: Callable[[Area], str]) -> dict[str, list[Area]]:
    groups = defaultdict(list)
    for area in areas:
        groups[key(area)].append(area)
    return groups


if __name__ == "__main__":
    main(sys.argv[1])
