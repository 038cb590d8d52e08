import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.proportion import proportion_confint

from bidscreen.analyses.regions import atlas, breakdown, measures, place
from bidscreen.analyses.regions.locating import Places
from bidscreen.analyses.regions.measures import Measure
from bidscreen.figures import regions as figures
from bidscreen.triage.comparison import Comparison

CARTEL_FLAGS = Measure("Prices", "Share flagged", "cartels")


def market(**flagged_of):
    """Tenders and their flags, from (flagged, all) per region."""
    regions = [name for name, (_, size) in flagged_of.items() for _ in range(size)]
    flags = [nth < flagged for flagged, size in flagged_of.values() for nth in range(size)]
    return pd.DataFrame({"region": regions}), np.array(flags, dtype=float)


def test_shares_count_tested_tenders_and_have_wilsons_interval():
    tenders, flags = market(Bern=(10, 50), Zug=(2, 100))
    flags[40:50] = np.nan
    bern = breakdown(tenders, flags, "region").iloc[0]
    assert bern[["group", "tenders", "tested", "mean"]].tolist() == ["Bern", 50, 40, 0.25]
    assert (bern["low"], bern["high"]) == pytest.approx(proportion_confint(10, 40, method="wilson"))


def test_three_flagged_of_three_is_no_hot_spot_in_words_on_the_map_or_in_the_chart():
    tenders, flags = market(Uri=(3, 3), Bern=(30, 120), Zug=(4, 12), Vaud=(25, 500))
    table = breakdown(tenders, flags, "region")
    assert table["group"].tolist() == ["Bern", "Zug", "Vaud", "Uri"]
    assert table["stands_out"].tolist() == [True, False, False, False]
    headline, _ = measures.summary(table, CARTEL_FLAGS, "region", flags.mean(), len(flags))
    assert headline == "Bern has more flags for cartels than chance explains."
    placement = place(tenders, atlas.maps()["CH"])
    compared = Comparison("region", CARTEL_FLAGS, table, flags.mean(), [], 0)
    _, grey, shaded, *_ = figures.region_map(compared, Places.of_regions(tenders, placement)).data
    assert grey.locations == ("CH-UR",)
    assert shaded.locations[np.argmax(shaded.z)] == "CH-BE"
    chart = figures.ranked(compared, len(table))
    assert max(x for trace in chart.select_traces({"type": "scatter"}) for x in trace.x) < 0.4
    assert chart.layout.yaxis2.ticktext[-1] == "3 of 3"


@pytest.mark.parametrize("kind", ["flags", "probabilities"])
def test_chance_alone_seldom_makes_a_group_stand_out(kind):
    rng = np.random.default_rng(5)
    tenders = pd.DataFrame({"region": rng.zipf(1.5, 2_000).clip(max=40).astype(str)})
    draw = {
        "flags": lambda: rng.random(2_000) < 0.08,
        "probabilities": lambda: rng.beta(0.1, 1, 2_000),
    }
    alarms = [breakdown(tenders, draw[kind](), "region")["stands_out"].any() for _ in range(100)]
    assert np.mean(alarms) <= 0.05


def test_years_and_missing_groups():
    dates = pd.to_datetime(["2020-12-31", "2021-01-01", "2021-06-01", None])
    table = breakdown(pd.DataFrame({"date": dates}), [1, 0, np.nan, 1], "year")
    assert table[["group", "tenders", "tested"]].to_numpy().tolist() == [
        ["2021", 2, 1],
        ["2020", 1, 1],
    ]


def test_nothing_tested_is_not_the_same_as_nothing_flagged():
    tenders, flags = market(Bern=(0, 20), Zug=(0, 20))
    clean, untested = (
        measures.summary(breakdown(tenders, values, "region"), CARTEL_FLAGS, "region", 0, 0)[0]
        for values in (flags, flags * np.nan)
    )
    assert clean == "No region has more flags for cartels than chance explains."
    assert untested == "The regions cannot be compared."
    assert breakdown(tenders[:0], [], "region").empty


def test_flags_in_a_small_group_are_not_called_nothing():
    def detail(uri):
        tenders, flags = market(Bern=(0, 20), Zug=(0, 20), Uri=(uri, 3))
        table = breakdown(tenders, flags, "region")
        return measures.summary(table, CARTEL_FLAGS, "region", flags.mean(), len(flags))[1]

    assert detail(0) == "Nothing is flagged."
    assert detail(3) == "Nothing is flagged in any region with 10 or more tested tenders."


def test_names_stay_text_in_the_chart():
    tenders, flags = market(**{"<a href='x'>%{y}</a>": (1, 20)})
    table = breakdown(tenders, flags, "region")
    chart = figures.ranked(Comparison("region", CARTEL_FLAGS, table, 0.05, [], 0), len(table))
    shown = chart.layout.yaxis.ticktext[0] + chart.data[-1].hovertext[0]
    assert "<a" not in shown and "%{" not in shown


def test_a_letting_counts_once_in_each_group_and_not_as_a_part_of_one():
    tenders, flags = market(Bern=(10, 40), Zug=(2, 40))
    alone = breakdown(tenders, flags, "region")
    # Each of 40 days has one tender in either canton.
    by_day = breakdown(tenders, flags, "region", np.arange(80) % 40)
    assert by_day["high"].tolist() == pytest.approx(alone["high"].tolist())
    in_pairs = breakdown(tenders, flags, "region", np.arange(80) // 2)
    assert in_pairs["low"][0] == pytest.approx(proportion_confint(5, 20, method="wilson")[0])
