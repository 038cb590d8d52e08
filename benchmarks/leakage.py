"""Accuracy of the leakage estimate: python -m benchmarks.leakage [PART ...]"""

import itertools
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from bidscreen.analyses import leakage
from bidscreen.analyses.leakage import cost, paper
from bidscreen.analyses.leakage.result import Estimate
from bidscreen.bids.market import Market, prepare
from bidscreen.simulate import Simulation, simulate_market
from bidscreen.text.wording import percent
from testbed import leakage_markets as markets

_GRID = list(itertools.product(("uniform", "normal", "skewed"), (0, 0.12, 0.3), (0, 0.09, 0.2)))
_RUNS = {500: 10, 3_000: 3, 20_000: 2}
_ASSAM = Path(__file__).resolve().parents[2] / "shared" / "data" / "assam_bids.csv"
# Seeds that played no part in developing the method.
_FIRST_SEED = 900_000
_ONCE = paper.PaperSettings(repeats=1)

Leaky = Callable[[int], tuple[Market, np.ndarray]]


def measure(result: Estimate, leaked: np.ndarray) -> dict[str, float]:
    """Against the truth in the tenders that were tested."""
    if result.verdict == "untestable":
        return {"evidence": False}
    tested = result.tenders["probability"].notna().to_numpy()
    probability, leaked = result.tenders["probability"][tested], np.asarray(leaked)[tested]
    flagged = result.tenders["flagged"][tested]
    misses = (probability - leaked).groupby((probability * 10).astype(int)).sum()
    return {
        "truth": leaked.mean(),
        "share": result.leak_share,
        "low": result.ci_low,
        "high": result.ci_high,
        "error": abs(result.leak_share - leaked.mean()),
        "covered": result.ci_low <= leaked.mean() <= result.ci_high,
        "evidence": result.verdict == "evidence",
        "flagged": flagged.mean(),
        "found": flagged[leaked].mean(),
        "right": leaked[flagged].mean() if flagged.any() else np.nan,
        "auc": roc_auc_score(leaked, probability) if leaked.any() else np.nan,
        "calibration": misses.abs().sum() / len(probability),
    }


def _default(market: Market, leaked: np.ndarray) -> dict[str, float]:
    result = leakage.estimate(market)
    return measure(result, leaked) | {"named": bool(result.leaking_buyers)}


def _grid(tenders: int, runs: int, first_seed: int) -> Iterator[Simulation]:
    def draw(number: int, cell: tuple[str, float, float]) -> Simulation:
        design = dict(zip(("costs", "confounding", "leak_share"), cell, strict=True))
        return simulate_market(tenders=tenders, seed=first_seed + number, **design)

    return itertools.starmap(draw, enumerate(_GRID * runs))


def _on_simulator(made: Simulation) -> dict[str, float]:
    return vars(made.design) | _default(prepare(made.bids), made.truth["leaked"])


def _excess_spend(made: Simulation) -> dict[str, float]:
    market = prepare(made.bids)
    result = leakage.estimate(market)
    prices = market.tenders["lowest_price"]
    found = cost.assess(market, result.tenders["probability"], result.fit, prices.notna())
    true = (prices - made.truth["fair_price"]).sum() / prices.sum()
    figures = vars(made.design) | {"true_cost": true}
    for name, table in (("regression", found.by_regression), ("comparison", found.by_comparison)):
        excess, low, high = table.loc[0, ["excess", "low", "high"]] / table.loc[0, "spend"]
        figures |= {name: excess, f"{name}_covers": low <= true <= high}
    return figures


def _print(title: str, rows: list[dict[str, object]]) -> None:
    lines = [list(rows[0]), ["---"] * len(rows[0]), *(row.values() for row in rows)]
    print(f"\n{title}\n", *(f"| {' | '.join(map(str, line))} |" for line in lines), sep="\n")
    sys.stdout.flush()


def _mean(values: pd.Series, decimals: int = 1) -> str:
    return percent(values.mean(), decimals) if values.notna().any() else "untestable"


def _of(happened: pd.Series) -> str:
    return f"{happened.astype(float).sum():.0f} of {happened.count()}"


def large() -> None:
    """The slow classifier gets smaller markets, all with the middle confounding."""
    runs = pd.DataFrame(_on_simulator(made) for made in _grid(100_000, 1, 2 * _FIRST_SEED))
    smaller = (made for made in _grid(20_000, 1, _FIRST_SEED) if made.design.confounding == 0.12)
    by_paper = pd.DataFrame(
        measure(paper.estimate(prepare(made.bids), _ONCE), made.truth["leaked"]) for made in smaller
    )
    methods = {"Default, 100,000 tenders": runs, "Classifier, 20,000 tenders": by_paper}
    summary = {
        "Markets": len,
        "Mean error of the share, points": lambda r: f"{r['error'].mean() * 100:.1f}",
        "Worst error, points": lambda r: f"{r['error'].max() * 100:.1f}",
        "Mean estimate in clean markets": lambda r: _mean(r["share"][r["truth"] == 0]),
        "Highest estimate in one": lambda r: percent(r["share"][r["truth"] == 0].max()),
        "Clean markets with `evidence`": lambda r: _of(r["evidence"][r["truth"] == 0]),
        "Lowest AUC per tender": lambda r: f"{r['auc'].min():.3f}",
        "Worst calibration error": lambda r: f"{r['calibration'].max():.3f}",
    }
    _print(
        "Both methods",
        [{"": label} | {m: f(r) for m, r in methods.items()} for label, f in summary.items()],
    )


def costs() -> None:
    runs = pd.DataFrame(
        _excess_spend(made)
        for tenders, count in ((3_000, 2), (20_000, 2), (100_000, 1))
        for made in _grid(tenders, count, 3 * _FIRST_SEED + tenders)
        if made.design.leak_share
    )
    groups = runs.groupby(["tenders", "leak_share"])
    rows = [
        {
            "Tenders": f"{tenders:,}",
            "Leaks": percent(share, 0),
            "True excess": _mean(group["true_cost"], 2),
            "Comparison": _mean(group["comparison"], 2),
            "Its interval covers": _of(group["comparison_covers"]),
            "Regression": _mean(group["regression"], 2),
            "Regression covers": _of(group["regression_covers"]),
        }
        for (tenders, share), group in groups
    ]
    _print("Excess spend", rows)


def small() -> None:
    every = pd.DataFrame(
        _on_simulator(made)
        for tenders, count in _RUNS.items()
        for made in _grid(tenders, count, _FIRST_SEED + tenders)
    )
    rows = []
    for tenders, runs in every.groupby("tenders"):
        clean, leaky = (runs[runs["leak_share"] == share] for share in (0, 0.09))
        rows.append(
            {
                "Tenders": f"{tenders:,}",
                "Clean: `evidence`": _of(clean["evidence"]),
                "Clean: tenders flagged": _mean(clean["flagged"], 2),
                "Clean: names a buyer or pair": _of(clean["named"]),
                "9% leaks: `evidence`": _of(leaky["evidence"]),
                "Interval covers": _of(runs["covered"]),
                "Its mean width, points": f"{(runs['high'] - runs['low']).mean() * 100:.1f}",
            }
        )
    _print("The default in smaller markets", rows)


def clean() -> None:
    rows = []
    for name, draw in markets.CLEAN.items():
        sizes = ([1_000] * 4 + [5_000] * 4 + [20_000] * 2) * (3 if "winners" in name else 1)
        drawn = (
            prepare(draw(tenders, np.random.default_rng(_FIRST_SEED + run)))
            for run, tenders in enumerate(sizes)
        )
        runs = pd.DataFrame(_default(m, np.zeros(len(m.tenders), bool)) for m in drawn)
        rows.append(
            {
                "Market without leaks": name,
                "`evidence`": _of(runs["evidence"]),
                "Names a buyer or pair": _of(runs["named"]),
                "Share": _mean(runs.reindex(columns=["share"])["share"][np.equal(sizes, 20_000)]),
            }
        )
    _print("Runs of 1,000, 5,000 and 20,000 tenders; shares at 20,000", rows)


def _planted(draw: markets.Draw, share: float = 0.09, **how: object) -> Leaky:
    def make(seed: int) -> tuple[Market, np.ndarray]:
        rng = np.random.default_rng(seed)
        return markets.plant_leaks(draw(20_000, rng), share, rng, **how)

    return make


def _leaky_row(name: str, make: Leaky, count: int = 3) -> dict[str, object]:
    runs = pd.DataFrame(_default(*make(_FIRST_SEED + run)) for run in range(count))
    share, low, high = (_mean(runs[name]) for name in ("share", "low", "high"))
    found, right = (
        _mean(runs[name], 0) if runs[name].count() else "" for name in ("found", "right")
    )
    return {
        "Market": name,
        "Truth": _mean(runs["truth"]),
        "Share": f"{share} ({low} to {high})",
        "Worst error": f"{runs['error'].max() * 100:.1f}",
        "`evidence`": _of(runs["evidence"]),
        "Leaks flagged": found,
        "Flags right": right,
    }


def leaky() -> None:
    cases = {
        "Any buyer leaks, to any firm": _planted(markets.confounded),
        "Two bids only": _planted(partial(markets.confounded, n_bids=2)),
        "Prices within 2%": _planted(partial(markets.confounded, spread=0.02)),
        "Firms always cheap and late": _planted(markets.habits),
        "The game, times blurred much": _planted(markets.CLEAN["The game, times blurred much"]),
        "Undercut by 3%": _planted(markets.confounded, undercut=0.03),
        "Undercut by 8%": _planted(markets.confounded, undercut=0.08),
    }
    _print("20,000 tenders, mean of 3 runs", [_leaky_row(*case) for case in cases.items()])


def not_last() -> None:
    fields = {
        "2 to 9 bids": markets.confounded,
        "3 bids": partial(markets.confounded, n_bids=3),
        "5 bids, confounding 0.3": partial(markets.confounded, n_bids=5, strength=0.3),
    }
    places = {"always last": 1, "last half the time": 0.5, "second to last": 0}
    rows = [
        _leaky_row(f"{field}; {place}", _planted(draw, 0.25, last=last), 5)
        for field, draw in fields.items()
        for place, last in places.items()
    ]
    _print("20,000 tenders, a quarter leaked; the truth is the share that the favourite won", rows)


def one_buyer() -> None:
    rows = []
    for place, last, n_bids in (
        ("Last of 2 to 9", 1, None),
        ("Last of 4", 1, 4),
        ("Third of 4", 0, 4),
    ):
        make = _planted(partial(markets.confounded, n_bids=n_bids), 0.4, last=last, buyer="Buyer 7")
        runs = []
        for market, leaked in map(make, range(_FIRST_SEED, _FIRST_SEED + 10)):
            result = leakage.estimate(market)
            named = {
                "named": "Buyer 7" in result.headline,
                "others": len(result.leaking_buyers) > 1,
            }
            runs.append(measure(result, leaked) | named)
        table = pd.DataFrame(runs)
        rows.append(
            {
                "Favourite": place,
                "The headline names it": _of(table["named"]),
                "Another is named too": _of(table["others"]),
                "Leaks flagged": _mean(table["found"], 0),
                "Flags right": _mean(table["right"], 0),
            }
        )
    _print("One buyer of 201 leaks in 40% of its 100 or so tenders", rows)


def assam() -> None:
    if not _ASSAM.exists():
        print("\nSkipped Assam: the public bid data is not in ../shared/data.")
        return
    bids = markets.assam(_ASSAM)

    def planted(bids: pd.DataFrame, share: float, last: float = 1) -> Leaky:
        return lambda seed: markets.plant_leaks(bids, share, np.random.default_rng(seed), last=last)

    unknown = {"Truth": "unknown", "Worst error": ""}
    market = prepare(bids)
    rows = [
        _leaky_row("As it is", lambda _: (market, np.zeros(len(market.tenders), bool)), 1)
        | unknown,
        _leaky_row("Its two-bid tenders", planted(markets.with_two_bids(bids), 0), 1) | unknown,
        *(_leaky_row(f"{percent(s, 0)} planted", planted(bids, s), 5) for s in (0.03, 0.09, 0.2)),
        _leaky_row("20% planted, second to last", planted(bids, 0.2, 0), 5),
    ]
    _print("Assam; the truth counts the planted leaks among the tested tenders", rows)
    print("\n" + paper.estimate(market, _ONCE).headline)


if __name__ == "__main__":
    parts = {
        part.__name__: part
        for part in (not_last, one_buyer, assam, clean, leaky, small, large, costs)
    }
    for name in sys.argv[1:] or parts:
        parts[name]()
