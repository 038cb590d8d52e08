"""Cartel models by name: those that come with bidscreen, and those trained in the workspace."""

import json
from dataclasses import replace
from functools import cache

from bidscreen import access
from bidscreen.analyses.cartels.learning.model import Model
from bidscreen.analyses.cartels.learning.training import Training, TrainSettings, train
from bidscreen.bids.market import Market
from bidscreen.check.benchmarks import PAPER_NAME
from bidscreen.errors import InputError
from bidscreen.paths import BUNDLED
from bidscreen.progress import Progress, point_of_no_return, silent
from bidscreen.store.database import checked_name
from bidscreen.store.workspace import MODELS
from bidscreen.text import wording

FOLDER = BUNDLED / "models"


def bundled_names() -> list[str]:
    return sorted(path.stem for path in FOLDER.glob("*.json"))


def names() -> list[str]:
    return bundled_names() + MODELS.names()


def load(name: str) -> Model:
    if name in bundled_names():
        return _bundled(name)
    if (document := MODELS.get(name)) is None:
        known = wording.listing((f"“{each}”" for each in names()), "or")
        raise InputError(f"There is no model “{name}”.", f"Choose {known}, or train one.")
    return Model.of(name, document)


@cache
def _bundled(name: str) -> Model:
    return Model.of(name, json.loads((FOLDER / f"{name}.json").read_text("utf-8")))


def free_name(name: str) -> str:
    """The name as it would be stored. One's own model may be replaced, nothing built in."""
    name = checked_name(name, "model")
    taken = dict.fromkeys(bundled_names(), "a bundled model") | {PAPER_NAME: "a built-in rule"}
    if owner := taken.get(name.lower()):
        raise InputError(f"“{name}” is the name of {owner}.", "Choose another.")
    return name


def train_and_store(
    source: str, market: Market, settings: TrainSettings, progress: Progress = silent
) -> Training:
    """Replaces a stored model of that name. With too few labels, nothing is stored."""

    name = free_name(settings.name)
    training = train(market, settings, progress)
    if training.model is None:
        return training
    kind = ", a simulated market" if market.simulated else ""
    origin = f"The labelled tenders of “{source}”{kind}."
    point_of_no_return()
    MODELS.put(name, training.model.with_card(source=origin).document)
    return replace(training, model=load(name))


def delete(name: str) -> None:
    MODELS.delete(name)
    access.log("deleted", f"the model “{name}”")
