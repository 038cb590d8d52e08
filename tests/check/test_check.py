import json
import subprocess
import sys
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from bidscreen import indicators
from bidscreen.analyses import cartels, leakage
from bidscreen.analyses.cartels import screens
from bidscreen.check import benchmarks
from bidscreen.cli import main
from bidscreen.errors import InputError
from bidscreen.report import note
from bidscreen.simulate import simulate_market
from bidscreen.store import contents, datasets
from bidscreen.store.workspace import MODELS
from bidscreen.workflows import choices, model_library
from bidscreen.workflows.checking import check_tender, save
from tests.support import INPUTS, market_of, run, stored


def by_command(*arguments):
    result = run("check", *arguments, "--json")
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def test_the_json_has_the_screens_the_verdict_and_the_benchmark():
    found = by_command(100, 102, 104)
    assert set(screens.NAMES) <= set(found)
    assert found["cv"] == pytest.approx(0.019608, abs=1e-6)
    assert (found["verdict"], found["light"]) == ("suspicious", "red")
    assert "0.053" in found["benchmark"]
    assert by_command("5'000", "6'000", "7'000")["verdict"] == "not_flagged"


def test_the_command_imports_nothing_slow_and_leaves_no_workspace(workspace):
    script = (
        "import sys; from bidscreen.cli import main;"
        "main(['check', '100', '102.5', '104'], standalone_mode=False);"
        "print({'scipy.stats', 'sklearn', 'xgboost', 'statsmodels', 'plotly'} & set(sys.modules))"
    )
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
    assert printed.startswith("Red") and printed.endswith("set()\n")
    by_command("A=1'000", "B=1'020", "C=1'040")
    assert not workspace.exists()


def test_the_papers_limit_is_under_not_at_most():
    assert check_tender([947, 1000, 1053]).verdict == "not_flagged"
    near = check_tender([947.02, 1000, 1052.98])
    assert near.verdict == "suspicious"
    assert "5.298%" in near.judgement.gauges[0].sentence


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("100\n102", "Only two bids count. It takes three"),
        ("A;100\nA;101\nB;102", "dearer variant"),
        ("A;100;withdrawn\nB;101;valid\nC;102;valid", "withdrawn"),
        ("100 EUR\n102 USD\n104 EUR", "mixed currencies"),
    ],
)
def test_it_says_why_it_cannot_judge(text, why):
    check = check_tender(text)
    assert (check.verdict, check.light) == ("untestable", "grey")
    assert why in check.detail


@pytest.mark.parametrize(
    "prices", [[100, 102, 1040], [10.2, 100, 104], [100_000, 110_000, 130_000, 12]]
)
def test_a_likely_typo_is_queried_and_is_never_green_unremarked(prices):
    check = check_tender(prices)
    (typo,) = check.summary()["likely_typos"]
    assert (check.verdict, check.light) == ("not_flagged", "amber") and typo in check.detail
    confirmed = check_tender(prices, confirmed=True)
    assert confirmed.light == "green" and "confirmed" in confirmed.detail


@pytest.mark.parametrize(
    "arguments", [[], ["abc", 1, 2], ["1.200", 980, "1.150"], ["--", -1, 2, 3]]
)
def test_bad_input_exits_with_2(arguments):
    assert run("check", *arguments).exit_code == 2


@settings(max_examples=15)
@given(st.lists(st.sampled_from([0, 0.01, 1, 2, 90, 100, 100.5, 104, 999_999, 3e6]), min_size=1))
def test_the_screens_are_the_batchs_whatever_is_left_out(prices):
    (row,) = cartels.screen(market_of(tender_id="T", price=prices)).tenders.to_dict("records")
    found = check_tender(prices).screens
    np.testing.assert_array_equal(list(found.values()), [row[name] for name in found])


def recheck(bids, tender_id, **options):
    own = bids[bids["tender_id"] == tender_id]
    given = {"firms": own["bidder"], "times": own["submitted_at"], "tender_id": tender_id}
    return check_tender(own["price"], **given, **options)


def test_it_agrees_exactly_with_the_batch():
    bids = simulate_market(tenders=2_000, leak_share=0.25).bids
    market = contents.market(stored(bids))
    screened, leaks = cartels.screen(market).tenders, leakage.estimate(market).tenders
    assert screened["flagged"].any() and leaks["flagged"].any()
    for number in [0, 1, 2, screened["flagged"].argmax(), leaks["flagged"].argmax()]:
        row, leak = screened.iloc[number], leaks.iloc[number]
        check = recheck(bids, row["tender_id"])
        assert check.verdict == row["verdict"]
        if check.verdict != "untestable":
            assert check.judgement.score == row["score"]
            assert (check.judgement.reason == row["reason"]) == row["flagged"]
        assert check.summary()["leak_probability"] == pytest.approx(leak["probability"], abs=1e-12)
        assert check.outcomes["leakage"].flagged == leak["flagged"]
        assert check.light != "green" or not leak["flagged"]


def test_the_default_is_the_users_own_data_once_there_is_enough_and_never_a_sample():
    bids = simulate_market("railway", tenders=150).bids
    stored(bids, "demo", simulated=True)
    stored(bids.head(200), "few")
    assert "paper" in check_tender([100, 102, 104]).benchmark
    assert "“demo” (simulated)" in check_tender([100, 102, 104], benchmark="demo").benchmark
    stored(bids, "ours")
    assert by_command(100, 102, 104)["benchmark"] == "the 150 tenders of “ours” (simulated)"
    assert "paper" in by_command(100, 102, 104, "--benchmark", "paper")["benchmark"]
    with pytest.raises(InputError, match="Choose “paper”, “few”, “ours”"):
        check_tender([100, 102, 104], benchmark="other")


def test_a_models_tree_is_a_benchmark():
    cv, gap = screens.NAMES.index("cv"), screens.NAMES.index("diffp")
    tree = [cv, 0.04, [gap, 0.01, 0.3, 0.9], 0.1]
    MODELS.put("cases", model_library.load("swiss-construction").document | {"tree": tree})
    tenders = ([100, 103, 104], [100, 100.5, 104], [100, 120, 130])
    checks = [
        check_tender(np.array(prices) * 3e3, benchmark="cases", confirmed=True)
        for prices in tenders
    ]
    assert [check.light for check in checks] == ["red", "green", "green"]
    assert "“cases”" in checks[1].benchmark
    assert checks[1].judgement.gauges[1].sentence.endswith("0.5%. The flag is over 1.0%.")


def test_the_firms_past_counts_the_meetings_that_their_profiles_count():
    bids = {"tender_id": list("112233"), "bidder": ["Alder", "Birch"] * 3}
    stored(pd.DataFrame(bids | {"price": [100, 110, 100, None, None, None]}))
    assert check_tender("Alder;100\nBirch;110", dataset="bids").history == (
        "Alder and Birch met in 3 other tenders: the first won 2, the second 0.",
    )


def test_the_firms_past_leaves_out_the_tender_itself_and_names_unknown_firms():
    rows = [
        (t, f, p) for t in "123" for f, p in (("Alder AG", 100), ("Birch", 110), ("Cedar", 120))
    ]
    stored(pd.DataFrame(rows, columns=["tender_id", "bidder", "price"]))
    check = check_tender("Alder AG;100\nBirch;110\nCeder;120", dataset="bids", tender_id="3")
    assert check.history == (
        "Not in “bids” under this spelling: Ceder.",
        "Alder AG and Birch met in 2 other tenders: the first won 2, the second 0.",
    )
    assert check_tender("Alder AG;100\nElm;110", dataset="bids").history == (
        "Not in “bids” under this spelling: Elm.",
    )


def test_names_are_found_whatever_their_capitals_and_are_saved_as_the_dataset_spells_them():
    firms = ["Straßenbau Müller AG", "Birch, Inc.", "Cedar Ltd", "Elm AG", "Elm SA"]
    bids = {"tender_id": "T", "buyer": "City of Oz", "bidder": firms, "price": range(100, 150, 10)}
    dataset = stored(pd.DataFrame(bids))
    typed = ["STRASSENBAU MULLER AG=100", "birch inc=115", "Cedar=130", "Elm=150"]
    found = by_command(
        *typed, "--dataset", "bids", "--buyer", "CITY OF OZ", "--tender", "U", "--save", "bids"
    )
    assert found["history"][0] == "Not in “bids” under this spelling: Elm."
    assert sum("met in 1 other tender" in line for line in found["history"]) == 3
    assert "“Cedar” is taken to be “Cedar Ltd” of “bids”." in found["remarks"]
    saved = contents.bids(dataset)
    assert (set(saved["bidder"]), set(saved["buyer"])) == ({*firms, "Elm"}, {"City of Oz"})


def test_firms_that_stand_out_as_a_group_get_no_green_for_ordinary_prices():
    made = simulate_market("railway", tenders=400, ring_tenders=30)
    stored(made.bids)
    strangers = sorted(set(made.bids["bidder"]) - set(made.ring))[:4]
    ring, others = (
        check_tender([100, 111, 119, 134], firms=firms, dataset="bids")
        for firms in (made.ring, strangers)
    )
    assert (ring.verdict, ring.light, others.light) == ("not_flagged", "amber", "green")
    assert "unusually together before" in ring.headline and made.ring[0] in ring.detail
    shouted = [name.upper() for name in made.ring]
    assert check_tender([100, 111, 119, 134], firms=shouted, dataset="bids").detail == ring.detail
    # Their record lifts the score, which once read as an alarm under a green light.
    some = check_tender(
        [100, 107, 113, 121], firms=[*made.ring[:2], *strangers[:2]], dataset="bids"
    )
    assert some.verdict == "not_flagged" and "more coordinated" not in str(some.summary())


def test_the_firms_past_says_when_it_skips_bidders():
    stored(pd.DataFrame({"tender_id": "T", "bidder": ["F30", "F31"], "price": [10, 11]}))
    check = check_tender(range(100, 132), firms=[f"F{n}" for n in range(32)], dataset="bids")
    assert check.history[0] == "Only the 30 lowest bidders were looked up."


def test_saving_adds_once_and_never_changes_a_stored_tender_unasked():
    keeping = ("--tender", "T1", "--save", "ours")
    assert run("check", "A=100", "B=102", "C=104", *keeping).exit_code == 0
    assert "already holds all" in run("check", "C=104", "A=100", "B=102", *keeping).stderr
    other = run("check", "A=100", "B=115", "C=130", *keeping)
    assert other.exit_code == 2 and "holds this tender with other bids" in other.stderr
    assert sorted(contents.bids(datasets.get("ours"))["price"]) == [100, 102, 104]
    save(check_tender("A=100\nB=102\nC=130", tender_id="T1", confirmed=True), "ours", "replace")
    assert sorted(contents.bids(datasets.get("ours"))["price"]) == [100, 102, 130]


@pytest.mark.parametrize(
    ("text", "tender_id", "cause"),
    [
        ("100 102 104", "", "needs its number"),
        ("1.200 1.250 1.300", "T", "two ways"),
        ("100 102 1040", "T", "or confirm it"),
        ("100 102 104 130", "T", "or confirm it"),
    ],
)
def test_nothing_doubtful_is_saved(text, tender_id, cause, workspace):
    with pytest.raises(InputError, match=cause):
        save(check_tender(text, tender_id=tender_id), "ours")
    assert not workspace.exists()


def test_clock_times_are_in_the_datasets_zone():
    bids = simulate_market(tenders=5).bids
    zoned = {name: bids[name].dt.tz_localize("Asia/Tokyo") for name in ("submitted_at", "deadline")}
    dataset = stored(bids.assign(**zoned))
    text = "A;100;2024-03-01 10:00\nB;102;2024-03-01T02:30Z\nC;104;2024-03-01T03:30Z"
    check = check_tender(text, deadline="2024-03-01 12:00", dataset="bids", tender_id="T")
    assert check.rows["left_out"].fillna("").tolist() == ["", "", "arrived after the deadline"]
    save(check, "bids")
    saved = contents.bids(dataset).query("tender_id == 'T'")
    assert sorted(saved["submitted_at"].dt.strftime("%H:%M")) == ["10:00", "11:30", "12:30"]


def test_the_note_keeps_names_as_text():
    firms = ["<script>alert(1)</script>", "<b>B</b>", "C"]
    check = check_tender([100, 102, 104], firms=firms, tender_id="<i>7</i>")
    html = note.render(check)
    assert "Red: the bids are suspicious." in html and "&lt;i&gt;7" in html
    assert "<script>alert" not in html and "<b>B</b>" not in html
    assert "&lt;b&gt;B&lt;/b&gt; · 102 (+2.0%)" in html and "<script" not in html


def pasted(text, *arguments):
    return CliRunner().invoke(
        main, ["check", "-", "--json", *arguments], text, catch_exceptions=False
    )


@pytest.mark.parametrize(
    ("name", "light", "bids", "cv", "said"),
    [
        ("bare_sum", "red", 3, 0.0134, "“1254500” was left out: a total"),
        (
            "summary_rows",
            "red",
            3,
            0.0196,
            "“Ceiling” in row 4 is an estimate, and serves as the reserve",
        ),
        ("average_row", "amber", 3, 0.0567, "“Average 106333” was left out"),
        ("typo_with_status", "amber", 4, 1.3939, "Is 1030000 (Elm) right?"),
        ("tie", "amber", 3, 0.0666, "Amber: two firms bid the same lowest price"),
        ("tied_ranks", "red", 3, 0.0058, "Alder and Birch bid the same price"),
    ],
)
def test_pastes_that_once_misled(name, light, bids, cv, said):
    found = json.loads(pasted((INPUTS / "pasted" / f"{name}.txt").read_text()).stdout)
    assert (found["light"], found["n_bids"], round(found["cv"], 4)) == (light, bids, cv)
    assert said in str(found)


@pytest.mark.parametrize(("name", "firm"), [("error_cell", "Dogwood"), ("text_first", "Alder")])
def test_there_is_no_light_while_a_price_is_not_an_amount(name, firm):
    result = pasted((INPUTS / "pasted" / f"{name}.txt").read_text())
    assert (result.exit_code, result.stdout) == (2, "")
    assert f"{firm}'s price is not an amount" in result.stderr


WIDE = "Alder\t100000\nBirch\t115000\nCedar\t130000"


@pytest.mark.parametrize(
    ("text", "query"),
    [
        (f"{WIDE}\nDogwood", "“Dogwood” was not understood"),
        (f"{WIDE}\nDogwood\t?", "Dogwood has no price"),
        (f"{WIDE}\nCounty Estimate\t90000", "Is it one?"),
        (f"{WIDE}\n\t150000", "150000 has no name"),
        (f"{WIDE}\nTogether\t345100", "the sum of the other prices"),
        (f"{WIDE}\nElm\t90000\tcame late", "“came late” stands beside some bids"),
        ("see annex\n100000\n115000\n130000", "“see annex” was not understood"),
        (f"Elm\t101000\nBidder\tPrice\n{WIDE}", "“Elm 101000” was not understood"),
        (f"{WIDE}\nElm\t125000*", "125000* has a footnote mark"),
        ("412000\n419500\n423000\n418167\n1254500", "the sum of the other prices"),
        ("412000\n419500\n831500", "the sum of the other prices"),
    ],
)
def test_a_line_that_may_be_misread_is_never_green_until_it_is_confirmed(text, query):
    found = json.loads(pasted(text).stdout)
    assert found["light"] == "amber" and query in found["detail"]
    assert check_tender(text, confirmed=True).light == "green"


@pytest.mark.parametrize(
    ("said", "lights"),
    [
        (("--buying", "goods"), ["amber", "amber"]),
        (("--category", "School milk"), ["amber", "amber"]),
        (("--category", "Road salt"), ["amber", "amber"]),
        (("--category", "30192000-1"), ["amber", "amber"]),
        (("--category", "Tiefbau"), ["red", "green"]),
        (("--category", "Type 3"), ["red", "green"]),
        (("--category", "School milk", "--buying", "construction"), ["red", "green"]),
    ],
)
def test_the_swiss_rule_gives_only_amber_outside_construction(said, lights):
    found = [by_command(*prices, *said) for prices in ((100, 102, 104), (100, 120, 140))]
    assert [one["light"] for one in found] == lights
    for one in found:
        assert ("The rule was made for construction" in one["detail"]) == (one["light"] == "amber")
        assert "Honest tenders meet this rule too: with 3 bids, 83%" in one["detail"]


@pytest.mark.parametrize(("bids", "variation"), [(3, 0.04), (3, 0.15), (6, 0.04), (6, 0.08)])
def test_how_often_honest_tenders_meet_the_rule_is_as_simulated(bids, variation):
    prices = np.random.default_rng(0).lognormal(0, variation, (40_000, bids))
    met = (prices.std(axis=1, ddof=1) / prices.mean(axis=1) < 0.053).mean()
    assert benchmarks.honest_share(bids, variation) == pytest.approx(met, abs=0.01)


def test_a_model_gives_no_green_to_identical_bids_or_to_a_tender_unlike_its_own():
    swiss = model_library.load("swiss-construction")
    MODELS.put("wide", swiss.document | {"tree": [screens.NAMES.index("cv"), 0.3, 0.1, 0.9]})
    same = by_command(3e5, 3e5, 3e5, "--benchmark", "wide")
    assert (same["verdict"], same["light"]) == ("not_flagged", "amber")
    assert "3 firms bid the same lowest price" in same["headline"]
    dataset = stored(simulate_market("railway", tenders=120).bids)
    choices.keep(dataset, "cartels", model="wide")
    for benchmark in ("wide", "bids"):
        huge = by_command(1e9, 1.15e9, 1.3e9, "--benchmark", benchmark)
        assert "wide" in huge["benchmark"] and not huge["benchmark_applies"]
        assert (huge["verdict"], huge["light"]) == ("not_flagged", "amber")


def test_bids_a_few_cents_apart_are_as_good_as_tied():
    headline = by_command(30_000_000, 37_888_703.43, 37_888_704.99)["headline"]
    assert headline == "Amber: two firms bid almost the same price."


def test_times_without_a_dataset_say_why_leakage_was_not_tested():
    lines = [f"{firm};{100 + 15 * n};2024-03-13 09:1{n}" for n, firm in enumerate("ABC")]
    assert "takes a dataset" in by_command(*lines)["leak_reason"]
    assert "Not tested for leakage (it takes a dataset" in run("check", *lines).stdout


@dataclass(frozen=True)
class NoSettings:
    pass


def round_winner(market, settings, progress):
    flagged = market.tenders["lowest_price"] % 1000 == 0
    return pd.DataFrame({"value": flagged * 1.0, "flagged": flagged, "reason": "Ends in 000."})


@pytest.mark.parametrize("dataset", [(), ("--dataset", "bids")])
def test_a_further_indicator_shows_in_the_check_its_note_and_its_json(monkeypatch, dataset):
    third = indicators.Indicator("round", "Round", "a round price", round_winner, NoSettings(), {})
    monkeypatch.setattr(indicators, "ALL", [*indicators.ALL, third])
    stored(pd.DataFrame({"tender_id": "T", "price": [10, 20]}))
    found = by_command(1000, 1200, 1400, *dataset)
    assert found["headline"] == "Amber: it is flagged for a round price."
    assert found["indicators"]["round"] == {"flagged": True, "reason": "Ends in 000."}
    assert "Ends in 000." in note.render(check_tender([1000, 1200, 1400]))
    assert "a round price, and nothing seen" in run("check", 1001, 1200, 1400, *dataset).stdout
