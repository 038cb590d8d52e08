"""What the user chose for a dataset: each indicator's settings, and the map."""

import uuid
from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any

from bidscreen import indicators
from bidscreen.analyses.regions import Placement, geojson
from bidscreen.analyses.regions.atlas import Map
from bidscreen.analyses.regions.locating import PlaceChoice
from bidscreen.analyses.regions.placing import MapChoice, fitting_maps
from bidscreen.bids.market import Market
from bidscreen.indicators import PRICES, Indicator
from bidscreen.store import contents, settings
from bidscreen.store.datasets import Dataset
from bidscreen.workflows import model_library

_MAP, _AREAS, _PLACES = "map", "areas", "places"


def indicators_of(dataset: Dataset) -> dict[str, Indicator]:
    """A model that has been deleted gives way to the ranking."""
    stored = settings.named(dataset, [indicator.name for indicator in indicators.ALL])
    if stored.get(PRICES.name, {}).get("model") and lost_model(dataset):
        del stored[PRICES.name]["model"]
    return {one.name: changed(one, stored.get(one.name, {})) for one in indicators.ALL}


def in_force(dataset: Dataset) -> list[object]:
    """All choices that bear on a screening."""
    return [map_of(dataset), *(one.settings for one in indicators_of(dataset).values())]


def lost_model(dataset: Dataset) -> str | None:
    name = (settings.get(dataset, PRICES.name) or {}).get("model")
    return name if name and name not in model_library.names() else None


def changed(indicator: Indicator, chosen: Mapping[str, Any]) -> Indicator:
    """A model is given by its name, and no name means none."""
    if not chosen:
        return indicator
    if "model" in chosen:
        name = chosen["model"]
        chosen = {**chosen, "model": model_library.load(name) if name else None}
    return replace(indicator, settings=replace(indicator.settings, **chosen))


def keep(dataset: Dataset, name: str, **chosen: object) -> None:
    """Store some of the settings of the indicator of this name."""
    settings.put(dataset, name, (settings.get(dataset, name) or {}) | chosen)


def map_of(dataset: Dataset) -> MapChoice:
    return MapChoice(**settings.get(dataset, _MAP) or {})


def keep_map(dataset: Dataset, **changes: object) -> None:
    settings.put(dataset, _MAP, asdict(map_of(dataset)) | changes)


def assign(dataset: Dataset, map: Map, spelling: str, region: str) -> None:
    assigned = map_of(dataset).assigned
    # The newest word comes last, and wins over one on a like spelling.
    others = {old: id for old, id in assigned.get(map.key, {}).items() if old != spelling}
    keep_map(dataset, assigned=assigned | {map.key: others | {spelling: region}})


def places_of(dataset: Dataset) -> PlaceChoice:
    return PlaceChoice(**settings.get(dataset, _PLACES) or {})


def keep_places(dataset: Dataset, **changes: object) -> None:
    settings.put(dataset, _PLACES, asdict(places_of(dataset)) | changes)


def own_areas(dataset: Dataset) -> list[geojson.Area]:
    return settings.get(dataset, _AREAS) or []


def keep_areas(dataset: Dataset, content: bytes, placed: Placement) -> None:
    areas = geojson.read(content)
    name = geojson.best_property(areas, placed.spellings["tenders"].to_dict())
    settings.put(dataset, _AREAS, areas)
    keep_map(dataset, map=geojson.OWN, upload=uuid.uuid4().hex, name_property=name)


def placement(dataset: Dataset, market: Market) -> Placement:
    choice = map_of(dataset)
    file = contents.result_folder(dataset, market.fingerprint, fitting_maps) / "result"
    fitting = contents.stored_result(dataset, file, lambda: fitting_maps(market.tenders))
    areas = own_areas(dataset) if choice.map == geojson.OWN else ()
    return choice.place(market.tenders, fitting, areas)
