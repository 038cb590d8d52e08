"""A dataset's times are all in UTC, with a zone to show them in, or all clock times as written."""

import pandas as pd

from bidscreen.bids import schema
from bidscreen.errors import InputError
from bidscreen.store.database import Connection, has_rows
from bidscreen.store.tables import AS_READ


def stored_zone(database: Connection) -> str | None:
    return database.execute("SELECT time_zone FROM state").fetchall()[0][0]


def has_times(database: Connection, source: str = AS_READ) -> bool:
    return has_rows(database, f"{source} WHERE coalesce({', '.join(schema.MOMENTS)}) IS NOT NULL")


def settle_zone(database: Connection, zone: str | None) -> str | None:
    """The dataset's zone. The first batch with times decides it."""
    if not has_times(database):
        database.execute("UPDATE state SET time_zone = ?", [zone])
    return stored_zone(database)


def in_stored_time(database: Connection, bids: pd.DataFrame, zone_stated: bool) -> pd.DataFrame:
    """Clock times and times with a zone can only be compared once the user names the zone."""
    zone = schema.time_zone(bids)
    if bids[schema.MOMENTS].isna().all(axis=None):
        return without_zone(bids)
    stored = settle_zone(database, zone)
    if stored and not zone:
        raise InputError(
            f"This batch's times have no UTC offset, and the dataset's are in {stored}.",
            "State the time zone that the batch's times are written in.",
            "--time-zone",
        )
    if zone and not stored and not zone_stated:
        raise InputError(
            "This batch's times have UTC offsets, and the dataset's are local times without one.",
            "State the time zone of the stored times.",
            "--time-zone",
        )
    return without_zone(bids, "UTC" if stored else zone)


def without_zone(bids: pd.DataFrame, clock: str | None = "UTC") -> pd.DataFrame:
    if not schema.time_zone(bids):
        return bids
    times = {name: bids[name].dt.tz_convert(clock).dt.tz_localize(None) for name in schema.MOMENTS}
    return bids.assign(**times)


def with_zone(database: Connection, bids: pd.DataFrame) -> pd.DataFrame:
    if not (zone := stored_zone(database)):
        return bids
    times = {name: bids[name].dt.tz_localize("UTC").dt.tz_convert(zone) for name in schema.MOMENTS}
    return bids.assign(**times)
