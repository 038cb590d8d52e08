"""The datasets in memory: one copy of each, shared by everybody who looks at it."""

import gc
import threading
from collections import defaultdict

from bidscreen.store import contents
from bidscreen.store.datasets import Dataset
from bidscreen.workflows import choices, screened
from bidscreen.workflows.screened import ScreenedDataset

_MOST = 3
_Key = tuple[Dataset, int | None]
# The one used last comes last.
_held: dict[_Key, tuple[object, ScreenedDataset]] = {}
_loading: dict[_Key, threading.Lock] = defaultdict(threading.Lock)


def of(dataset: Dataset, without_batch: int | None = None) -> ScreenedDataset:
    """The store is asked first, so a role that it refuses gets no copy either."""
    key = dataset, without_batch
    # So that the file is opened once for both.
    with dataset.connect():
        state = contents.revision(dataset), choices.map_of(dataset)
    with _loading[key]:
        held = _held.pop(key, None)
        if held is None or held[0] != state:
            # The old copy goes before the new one comes.
            del held
            gc.collect()
            held = state, screened.of_dataset(dataset, without_batch)
        _held[key] = held
    for oldest in list(_held)[:-_MOST]:
        _held.pop(oldest, None)
    return held[1].with_stored_choices()
