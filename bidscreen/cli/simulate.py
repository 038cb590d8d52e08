"""bidscreen simulate"""

from pathlib import Path
from typing import Any

import click

from bidscreen.cli import output


@click.command()
@click.option("--tenders", type=int, help="How many tenders.")
@click.option("--out", type=output.OUT, required=True, help="The file for the bids.")
@click.option("--style", type=click.Choice(["quotations", "railway"]), default="quotations")
@click.option("--seed", type=int, help="The same seed gives the same market.")
@click.option("--leak-share", type=float, help="Share of tenders with a leak, from 0 to 1.")
@click.option("--leak-last", type=float, help="Share of leaks in which the firm bids last.")
@click.option("--costs", type=click.Choice(["normal", "uniform", "skewed"]))
@click.option("--confounding", type=float, help="Correlation of low cost and lateness.")
@click.option("--firms", type=int, help="How many firms.")
@click.option("--activity-skew", type=float, help="0 makes all firms equally busy.")
@click.option("--ring-size", type=int, help="Firms in the ring.")
@click.option("--ring-tenders", type=int, help="Tenders that the ring rigs.")
@click.option("--ring-incomplete", type=float, help="Share of those with honest outsiders.")
@click.option("--ring-way", type=click.Choice(["covers", "identical", "away"]))
@click.option("--cartel-share", type=float, help="Share of tenders in which all bidders collude.")
@click.option("--cartel-from", type=float, help="When that begins, as a share of the time.")
@click.option("--cartel-until", type=float, help="When it ends.")
@click.option("--cartel-category", help="The one category that it rigs.")
@click.option("--cartel-follows", type=float, help="Share of those whose winner bids first.")
@click.option("--drift", type=float, help="Yearly change in the spread, such as 0.05.")
@click.option("--price-drift", type=float, help="Yearly change in the price level.")
@click.option("--shocks", type=float, help="How much the spread differs from year to year.")
@click.option("--price-shocks", type=float, help="The same for the price level.")
@click.option("--mix-shift", type=float, help="Share of a new kind of tender in the second half.")
@click.option("--round-digits", type=int, help="Round prices to so many significant digits.")
@click.option("--floor", type=float, help="The lowest bid allowed, as a share of the reserve.")
@click.option("--floor-from", type=float, help="When the floor begins, as a share of the time.")
@click.option("--cost-shock", type=float, help="A rise in costs that the estimates follow late.")
@click.option("--contingency", type=float, help="A rise in the estimates, halfway.")
@click.option("--clerk", is_flag=True, help="One buyer keys in the bids, and the best as estimate.")
@click.option("--agent-clients", type=int, help="Firms that use one bidding agent.")
@click.option("--migrated", type=float, help="Share of the time with bids timed in order of rank.")
@click.option("--reform", is_flag=True, help="More bids and a wider spread, from halfway.")
@click.option("--nearest-plant", type=float, help="How much cheaper one bidder is, such as 0.08.")
@click.option("--unit-prices", is_flag=True, help="Write a row per pay item.")
@click.option("--ring-copies", type=float, help="Share of the ring's tenders with a copied bill.")
@click.option("--estimator-clients", type=int, help="Firms whose bills one estimator prices.")
@click.option("--links", is_flag=True, help="Add IP addresses, and a file NAME.register.csv.")
def simulate(out: Path, **design: Any) -> None:
    """Make up a market. The truth goes to a second file, named like NAME.truth.csv."""
    from bidscreen.simulate import simulate_market

    made = simulate_market(**{name: value for name, value in design.items() if value is not None})
    output.write_table(made.rows, out)
    truth = made.truth.astype({"leaked": int, "collusive": int})
    output.write_table(truth, out.with_suffix(f".truth{out.suffix}"))
    if made.register is not None:
        output.write_table(made.register, out.with_suffix(f".register{out.suffix}"))
    if made.ring:
        output.note(f"The simulated ring: {', '.join(made.ring)}.")
