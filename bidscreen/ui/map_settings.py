"""Choosing the map, loading one's own, and placing the names that did not match."""

from functools import partial

import pandas as pd
import streamlit as st

from bidscreen.analyses.regions import Placement, atlas, gazetteer, geojson, locating
from bidscreen.analyses.regions.atlas import Map
from bidscreen.analyses.regions.placing import FROM_THE_DATA, NO_MAP, OFF_THE_MAP, MapChoice
from bidscreen.errors import InputError
from bidscreen.text import wording
from bidscreen.text.wording import Finding
from bidscreen.ui import actions, kept, memory, tables, text
from bidscreen.ui.actions import Done
from bidscreen.workflows import choices
from bidscreen.workflows.screened_dataset import ScreenedDataset

_WHERE = "under “Map and names” below"


def status(view: ScreenedDataset, by: str) -> str:
    """Why there is no map, or what is missing from it."""
    if by == "place":
        name = "missing places", view.place_choice
        return "" if view.filters.place else memory.remember(view, name, lambda: _missing(view))
    placement = view.placement
    if placement.map is None:
        if placement.switched_off:
            return f"The map is switched off {_WHERE}."
        if len(view.places.tenders):
            return "These are the names as written. Compare by place to see them on a map."
        if rivals := view.placement.fitting:
            titles = wording.listing(map.title for map in rivals[:5])
            return f"No map yet: these regions fit {titles} equally well. Choose one {_WHERE}."
        return (
            "No map: these names do not settle one country's regions, towns or counties. "
            f"Say where they are, or load your own outlines, {_WHERE}."
        )
    if (unplaced := placement.unplaced).empty:
        return ""
    names, tenders = len(unplaced), int(unplaced["tenders"].sum())
    return (
        f"Not on the map, but in the ranking: {wording.count(names, 'name')} with "
        f"{wording.count(tenders, 'tender')}. See {_WHERE.removeprefix('under ')}."
    )


def _missing(view: ScreenedDataset) -> str:
    places, selected = view.places, view.selected
    placed = selected[places.tenders].sum()
    told = f"{placed:,} of {wording.count(selected.sum(), 'tender')} are on the map."
    if several := selected[
        places.of_tender.index[places.of_tender.index.duplicated()].unique()
    ].sum():
        told += f" Those that name several places ({several:,}) count in each."
    left = view.market.tenders["region"][selected].drop(places.tenders, errors="ignore")
    if len(names := left.value_counts()):
        commonest = (f"{wording.shortened(name, 30)} ({n:,})" for name, n in names.head(3).items())
        more = [wording.count(len(names) - 3, "other name")] if len(names) > 3 else []
        told += f" Not placed: {wording.listing([*commonest, *more])}. Place them {_WHERE}."
    return told


def show(view: ScreenedDataset, by: str) -> None:
    """Without a map of regions, the names may be towns."""
    if by == "region":
        _show_regions(view)
    if by == "place" or not (view.placement.map or view.placement.switched_off):
        _show_places(view)


def _show_places(view: ScreenedDataset) -> None:
    places, chosen = view.places, view.place_choice
    if places.spellings.empty:
        text.hint("Tenders are placed by their coordinates. No name is left to look up.")
        return
    key = places.scope.partition(" ")[0]
    states = [f"{key} {id}" for id in atlas.maps()[key[:2]].regions] if key else []
    lists = [gazetteer.COUNTIES, *(key for key in atlas.maps() if len(key) == 2)]
    options = {
        scope: gazetteer.title(scope) for scope in sorted(lists, key=gazetteer.title) + states
    }
    kept.bound(
        st.selectbox,
        "Look the names up among",
        chosen.scope,
        lambda scope: choices.keep_places(view.dataset, scope=scope),
        "places_scope",
        options=["", *options],
        format_func=lambda scope: options.get(scope, "From the data"),
        help="Choose a country to be offered its states.",
        width=400,
    )
    table = places.spellings.rename_axis("spelling").reset_index()
    table = table.iloc[(table["places"] != "").argsort(kind="stable")]
    text.heading("How the names were placed")
    columns = {"spelling": tables.words("In your data"), "tenders": tables.whole("Tenders")}
    columns |= {"places": tables.words("On the map"), "note": tables.words("How")}
    tables.show(table, columns, "places", rows=8, download="places")
    _place(view, table["spelling"].head(memory.MOST_OPTIONS))


def _place(view: ScreenedDataset, spellings: pd.Series) -> None:
    scope, assigned = view.places.scope, view.place_choice.assigned
    with st.container(horizontal=True, vertical_alignment="bottom"):
        spelling = st.selectbox("Name to place", spellings)
        offered = gazetteer.finder(scope).offered(spelling) if scope else []
        where = st.selectbox(
            "Is at",
            [*offered[: memory.MOST_OPTIONS], locating.OFF_THE_MAP],
            None,
            key=f"is_at_{scope}_{spelling}",
            accept_new_options=True,
            placeholder="A place, or latitude and longitude",
        )

        def keep(new: dict[str, list], said: str) -> Done:
            choices.keep_places(view.dataset, assigned=new)
            return Done(Finding(said))

        def place() -> Done:
            fields = locating.stated_place(spelling, where or "", scope)
            # The newest word comes last, and wins over one on a like spelling.
            others = {old: one for old, one in assigned.items() if old != spelling}
            return keep(others | {spelling: fields}, f"Placed “{spelling}”: {where}.")

        state = (view.dataset.id, repr(assigned))
        token = (state, spelling, where)
        st.button("Place it", disabled=where is None, on_click=actions.once, args=(token, place))
        if assigned:
            forget = partial(keep, {}, "The places that you gave are forgotten.")
            st.button(
                "Forget my places", type="tertiary", on_click=actions.once, args=(state, forget)
            )


def _show_regions(view: ScreenedDataset) -> None:
    chosen = choices.map_of(view.dataset)
    left, right = st.columns(2, gap="large")
    with left:
        _choose_map(view, chosen)
        if chosen.map == geojson.OWN:
            names = geojson.name_properties(choices.own_areas(view.dataset))
            _setting(view, chosen, "name_property", "Areas are named by", {n: n for n in names})
    with right:
        _upload(view)
    if view.placement.map:
        _assign(view, view.placement, view.placement.map)


def _choose_map(view: ScreenedDataset, chosen: MapChoice) -> None:
    fitting = view.placement.fitting
    found = fitting[0].title if len(fitting) == 1 else "none found"
    titles = {FROM_THE_DATA: f"From the data: {found}", NO_MAP: "No map"}
    if chosen.upload:
        titles[geojson.OWN] = "Your own areas"
    every = sorted(atlas.maps().values(), key=lambda map: (map not in fitting, map.title))
    _setting(view, chosen, "map", "Map", titles | {map.key: map.title for map in every})


def _setting(
    view: ScreenedDataset, chosen: MapChoice, name: str, label: str, options: dict[str, str]
) -> None:
    kept.bound(
        st.selectbox,
        label,
        getattr(chosen, name),
        lambda value: choices.keep_map(view.dataset, **{name: value}),
        f"map_setting_{name}",
        options=options,
        format_func=options.__getitem__,
    )


def _upload(view: ScreenedDataset) -> None:
    turn = st.session_state.setdefault("areas_loaded", 0)
    file = st.file_uploader(
        "Or load your own areas (GeoJSON)",
        ["geojson", "json"],
        key=f"areas_{view.dataset.id}_{turn}",
        max_upload_size=geojson.MOST_MEGABYTES,
    )
    if file is None:
        return
    try:
        choices.keep_areas(view.dataset, file.getvalue(), view.placement)
    except InputError as error:
        text.problem(error, "These areas cannot be used")
    else:
        st.session_state["areas_loaded"] += 1
        st.rerun()


def _assign(view: ScreenedDataset, placement: Placement, map: Map) -> None:
    names = {region.id: region.name for region in map.regions.values()}
    table = placement.spellings.rename_axis("spelling").reset_index()
    table = table.iloc[table["region"].notna().argsort(kind="stable")]
    table["on_map"] = table["region"].map(names)
    text.heading("How the names were matched")
    columns = {
        "spelling": tables.words("In your data"),
        "tenders": tables.whole("Tenders"),
        "on_map": tables.words("On the map"),
        **({} if map.key == geojson.OWN else {"region": tables.words("Code")}),
        "note": tables.words("How"),
    }
    tables.show(table, columns, "spellings", rows=8)
    targets = dict(sorted(names.items(), key=lambda pair: pair[1])) | {OFF_THE_MAP: "Off the map"}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        spelling = st.selectbox("Name in your data", table["spelling"].head(memory.MOST_OPTIONS))
        region = st.selectbox(
            "Belongs to", targets, None, targets.__getitem__, key=f"belongs_{map.key}_{spelling}"
        )
        assigned = choices.map_of(view.dataset).assigned
        state = (view.dataset.id, map.key, repr(assigned))

        def assign() -> Done:
            assert region is not None
            choices.assign(view.dataset, map, spelling, region)
            return Done(Finding(f"Assigned “{spelling}”: {targets[region]}."))

        def forget() -> Done:
            choices.keep_map(view.dataset, assigned=assigned | {map.key: {}})
            return Done(Finding("Your assignments on this map are forgotten."))

        token = (state, spelling, region)
        st.button("Assign", disabled=region is None, on_click=actions.once, args=(token, assign))
        if assigned.get(map.key):
            st.button(
                "Forget my assignments",
                type="tertiary",
                on_click=actions.once,
                args=(state, forget),
            )
