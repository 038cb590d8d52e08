"""bidscreen cartels and bidscreen train"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from bidscreen.cli import file_flags, output
from bidscreen.text import wording

if TYPE_CHECKING:
    import pandas as pd

    from bidscreen.analyses.cartels.result import CartelResult
    from bidscreen.intake import ReadOptions

_SHOWN = 10


@click.command()
@click.argument("source")
@click.option("--model", metavar="NAME", help="Score with a model instead of ranking the market.")
@click.option("--top-share", type=float, help="Share of the ranking marked unusual (0.05).")
@click.option("--suspicious", type=float, help="A model's first threshold (0.5).")
@click.option("--very-suspicious", type=float, help="A model's second threshold (0.7).")
@output.out_option
@output.json_option
@file_flags.options
def cartels(
    source: str,
    model: str | None,
    out: Path | None,
    as_json: bool,
    read_options: "ReadOptions",
    **thresholds: float | None,
) -> None:
    """Screen a file or dataset for bids that look agreed.

    A dataset is scored as chosen on its Cartels page, except where a flag says otherwise.
    """
    given = {name: value for name, value in thresholds.items() if value is not None}
    with file_flags.screened(source, read_options) as screened:
        result = screened.scoring(model, **given).cartels
    if out:
        output.write_table(result.tenders.drop(columns=["flagged", "obstacle"]), out)
    if as_json:
        output.print_json(_summary(result))
        return
    output.say(f"{result.headline}\n{result.detail}")
    for tender in _first(result).itertuples():
        name = wording.tender_name(tender.tender_id, tender.lot)
        chance = (
            f" (probability {wording.percent(tender.score, 0)})" if result.settings.model else ""
        )
        output.say(f"\n{name}: {tender.verdict.replace('_', ' ')}{chance}")
        output.say(f"  {tender.reason}")


def _first(result: "CartelResult") -> "pd.DataFrame":
    flagged = result.tenders[result.tenders["flagged"]]
    return flagged.nlargest(_SHOWN, ["score", "n_bids"])[
        ["tender_id", "lot", "score", "verdict", "reason"]
    ]


def _summary(result: "CartelResult") -> dict[str, Any]:
    model = result.settings.model
    return {
        "verdict": result.verdict,
        "headline": result.headline,
        "detail": result.detail,
        "notes": result.notes,
        "model": model.name if model else None,
        "tenders": len(result.tenders),
        "tenders_used": result.tenders["score"].count(),
        "flagged": result.tenders["flagged"].sum(),
        "verdicts": result.counts(),
        "untestable": result.untested().to_dict("records"),
        "expected_false_leads": result.false_leads(),
        "unlike_training_data": result.unlike,
        "first": _first(result).to_dict("records"),
    }


@click.command()
@click.argument("source")
@click.option("--name", required=True, help="Store the model under this name, replacing any.")
@click.option(
    "--learner",
    type=click.Choice(["logit", "forest", "super", "tree"]),
    help="By default the one that does best on later tenders.",
)
@click.option("--context/--screens-only", default=True, help="Whether to try context features.")
@click.option("--splits", type=int, default=10, help="Random splits for the intervals (10).")
@click.option("--seed", type=click.IntRange(0, 2**31), default=0)
@output.json_option
@file_flags.options
def train(source: str, as_json: bool, read_options: "ReadOptions", **choices: Any) -> None:
    """Fit, evaluate and store a cartel model on the tenders labelled 1 or 0 in `collusive`."""
    from bidscreen.analyses.cartels.learning import cards
    from bidscreen.analyses.cartels.learning.training import TrainSettings
    from bidscreen.workflows import model_library

    settings = TrainSettings(**choices)
    model_library.free_name(settings.name)
    with file_flags.screened(source, read_options) as screened:
        training = model_library.train_and_store(
            screened.name, screened.market, settings, screened.progress
        )
    model = training.model
    if as_json:
        told = {name: getattr(training, name) for name in ("verdict", "headline", "detail")}
        stored = {"name": model.name, "rule": model.rule.sentences, **model.card} if model else {}
        output.print_json(told | stored)
        return
    output.say(f"{training.headline}\n{training.detail}")
    if model:
        output.say(f"\nTested on {model.card['later']['tested_on']}:")
        output.say(cards.later_table(model).to_string(index=False))
        output.say("\n" + "\n".join(model.rule.sentences))
        output.note(f"Stored the model “{model.name}”. Use it with bidscreen cartels --model.")
