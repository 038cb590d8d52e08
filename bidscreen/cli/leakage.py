"""bidscreen leakage"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from bidscreen.cli import file_flags, output
from bidscreen.errors import InputError
from bidscreen.text import wording

if TYPE_CHECKING:
    from bidscreen.analyses.leakage import LeakageResult
    from bidscreen.analyses.leakage.paper import PaperResult
    from bidscreen.analyses.leakage.result import Estimate
    from bidscreen.intake import ReadOptions

_BUYERS_SHOWN = 10


@click.command()
@click.argument("source")
@click.option(
    "--method",
    type=click.Choice(["default", "paper"]),
    default="default",
    help="paper: the classifier of “Stealed-bid Auctions”, which overstates leakage.",
)
@click.option(
    "--classifier", type=click.Choice(["xgboost", "network"]), help="With --method paper."
)
@click.option(
    "--assumption", type=click.Choice(["parity", "independence"]), help="With --method paper."
)
@click.option("--repeats", type=int, help="With --method paper; 3 unless told.")
@click.option("--seed", type=int, help="With --method paper; the default draws no random numbers.")
@output.out_option
@output.json_option
@file_flags.options
def leakage(
    source: str,
    method: str,
    out: Path | None,
    as_json: bool,
    read_options: "ReadOptions",
    **for_paper: Any,
) -> None:
    """Estimate how many tenders were won with leaked bids. SOURCE is a file or a dataset."""
    from bidscreen.analyses.leakage import paper

    stated = {name: value for name, value in for_paper.items() if value is not None}
    if method != "paper" and (misplaced := [name for name in stated if name != "seed"]):
        raise InputError(f"--{misplaced[0]} belongs to the classifier.", "Add --method paper.")
    settings = paper.PaperSettings(**stated)
    with file_flags.screened(source, read_options) as screened:
        default = screened.leakage
        by_paper = screened.run(paper.estimate, settings) if method == "paper" else None
    if out:
        table = (by_paper or default).tenders[["tender_id", "lot", "probability", "reason"]]
        output.write_table(table.round({"probability": 6}), out)
    if as_json:
        output.print_json(_document(default, by_paper, screened.notes))
    else:
        output.say("\n".join(_sentences(default, by_paper)))


def _document(
    default: "LeakageResult", by_paper: "PaperResult | None", notes: tuple[str, ...]
) -> dict[str, Any]:
    standing_out = {
        "buyers": default.buyers[default.buyers["significant"]].to_dict("records"),
        "pairs": default.pairs[default.pairs["significant"]].to_dict("records"),
    }
    document = _figures(default, "default", notes) | standing_out
    if by_paper is None:
        return document
    checks = by_paper.checks().to_dict("index")
    return _figures(by_paper, "paper", notes) | {
        "validation": checks,
        "order": by_paper.order.to_dict("records"),
        "default": document,
    }


def _figures(result: "Estimate", method: str, notes: tuple[str, ...]) -> dict[str, Any]:
    funnel = result.funnel.to_dict("records")
    return result.summary() | {"method": method, "funnel": funnel, "notes": (*notes, *result.notes)}


def _sentences(default: "LeakageResult", by_paper: "PaperResult | None") -> list[str]:
    lines = _findings(default)
    if len(buyers := default.buyers[default.buyers["significant"]].head(_BUYERS_SHOWN)):
        lines += ["", "Buyers to look at first, with the close finishes of the later bid:"]
        lines += [
            f"  {row.buyer}: won {row.close_wins:,.0f}, lost {row.close_losses:,.0f}"
            for row in buyers.itertuples()
        ]
    if by_paper:
        lines += ["", *_findings(by_paper)]
    return lines


def _findings(result: "Estimate") -> list[str]:
    counts = [f"  {wording.count(n, 'tender'):>17}  {why}" for why, n in result.funnel.to_numpy()]
    return [result.headline, result.detail, *result.notes, *counts]
