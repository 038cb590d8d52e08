"""Choosing the map, loading one's own, and assigning the names that did not match."""

import streamlit as st

from bidscreen.analyses.regions import Placement, atlas, geojson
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


def status(view: ScreenedDataset) -> str:
    """Why there is no map, or what is missing from it."""
    placement = view.placement
    if placement.map is None:
        if choices.map_of(view.dataset).map == NO_MAP:
            return f"The map is switched off {_WHERE}."
        if rivals := view.placement.fitting:
            titles = wording.listing(map.title for map in rivals[:5])
            return f"No map yet: these regions fit {titles} equally well. Choose one {_WHERE}."
        return (
            "No map: most of these places are not states, provinces or cantons of one country. "
            f"For towns, districts or sales areas, load your own outlines {_WHERE}."
        )
    if (unplaced := placement.unplaced).empty:
        return ""
    names, tenders = len(unplaced), int(unplaced["tenders"].sum())
    return (
        f"Not on the map, but in the ranking: {wording.count(names, 'name')} with "
        f"{wording.count(tenders, 'tender')}. See {_WHERE.removeprefix('under ')}."
    )


def show(view: ScreenedDataset) -> None:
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
