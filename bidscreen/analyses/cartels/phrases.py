"""A sentence for each of many tenders. Only distinct values are formatted, which is quick."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from bidscreen.text import wording

# A sentence per tender, or null where there is nothing to say.
Sentences: TypeAlias = pa.Array
_MATERIAL = 0.15


def join(*parts: Sentences | str) -> Sentences:
    return pc.binary_join_element_wise(*map(_text, parts), _text(""))


def either(condition: Any, yes: Sentences | str, no: Sentences | str) -> Sentences:
    return pc.if_else(np.asarray(condition), _text(yes), _text(no))


def whole(values: Any) -> Sentences:
    return _formatted(values, "{:,.0f}".format)


def percent(shares: Any) -> Sentences:
    """With as many decimals as its size calls for."""
    size = np.asarray(shares, dtype=float) * 100
    rounded = np.select([size < 1, size < 10], [size.round(2), size.round(1)], size.round())
    words = _formatted(rounded, "{:,.10g}%".format)
    return either((size > 0) & (rounded == 0), "less than 0.01%", words)


def share_of_peers(shares: Any) -> Sentences:
    return _formatted(np.round(np.asarray(shares) * 100) / 100, wording.roughly)


def against(standing: Any, more: str, less: str, peers: str) -> Sentences:
    """Such as "higher than in 93% of comparable tenders."."""
    standing = np.asarray(standing)
    share = share_of_peers(np.maximum(standing, 1 - standing))
    return join(either(standing >= 0.5, more, less), " than in ", share, f" of {peers}.")


def strongest(
    sentences: dict[str, Sentences], parts: pd.DataFrame, upwards: Any, always: str
) -> pd.Series:
    """The fact `always` and up to two more that moved each score most in its direction."""
    push = parts[list(sentences)].to_numpy() * np.where(upwards, 1, -1)[:, None]
    push = np.where(np.isnan(push), -np.inf, push)
    is_always = np.array([name == always for name in sentences])
    place = np.where(is_always, np.inf, push)
    place = np.argsort(np.argsort(-place, kind="stable"))
    told = is_always | ((place == 1) & (push > 0)) | ((place == 2) & (push > _MATERIAL))
    order = np.argsort(np.where(told, -np.maximum(push, -1e9), np.inf), kind="stable")[:, :3]
    chosen = np.where(np.take_along_axis(told, order, 1), order, -1)
    said = [pc.choose(pa.array(c, mask=c < 0), *sentences.values()) for c in chosen.T]
    reasons = pc.binary_join_element_wise(*said, _text(" "), null_handling="skip")
    return pd.Series(reasons, dtype="str").set_axis(parts.index)


def _text(part: Sentences | str) -> Any:
    return pa.scalar(part, pa.large_string()) if isinstance(part, str) else part


def _formatted(values: Any, words: Callable[[Any], str]) -> Sentences:
    codes, distinct = pd.factorize(np.asarray(values, dtype=float))
    texts = pa.array([words(value) for value in distinct], pa.large_string())
    return texts.take(pa.array(codes, mask=codes < 0))
