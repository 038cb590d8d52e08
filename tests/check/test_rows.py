"""No doubtful row gives a green light, whatever it is called and wherever it stands."""

import json

import numpy as np
import pytest
from click.testing import CliRunner

from bidscreen import check_tender
from bidscreen.cli import main
from bidscreen.simulate import simulate_market
from tests.support import INPUTS, run, stored

CLOSE = [("Alder AG", 412_000), ("Birch SA", 419_500), ("Cedar GmbH", 423_000)]


def pasted(text, *flags):
    result = CliRunner().invoke(main, ["check", "-", "--json", *flags], text)
    return json.loads(result.stdout)


def lines(rows):
    return "\n".join("\t".join(map(str, row)) for row in rows)


@pytest.mark.parametrize(
    ("name", "doubtful", "truth"),
    [
        ("estimate_by_firm", {"Estimate by Damson Ltd": "estimate"}, "red"),
        ("two_estimates", {"PTE": "estimate", "Approved funding": "nothing"}, "red"),
        ("two_bids_and_estimate", {"PTE": "estimate"}, "grey"),
        ("swapped_digits", {"Birch SA": "nothing"}, "grey"),
    ],
)
def test_the_command_names_the_rows_and_the_flags_that_settle_them(name, doubtful, truth):
    text = (INPUTS / "pasted" / f"{name}.txt").read_text()
    found = pasted(text)
    assert found["light"] == "amber" and "--confirm" in found["next_steps"][-1]
    named = [row["label"] for row in found["rows"] if row["label"] in found["queried_lines"][0]]
    assert named == list(doubtful)
    assert (
        pasted(text, *(f"--row={row}={role}" for row, role in doubtful.items()))["light"] == truth
    )
    assert pasted(text, "--confirm")["light"] == "green"


@pytest.mark.parametrize(
    ("bids", "figures"),
    [
        (CLOSE, [("見積 Co", 470_000)]),
        (CLOSE, [("Firm 4", 330_000)]),
        (CLOSE, [("X", 350_000), ("Makadirio Ltd", 480_000)]),
        (CLOSE, [("X", 500_000), ("Y", 520_000), ("Z", 570_000)]),
        (CLOSE[:2], [("X", 500_000), ("Y", 550_000)]),
        ([("Alder AG", 412_000), ("Birch SA", 505_000)], [("Oak Ltd", 460_000)]),
        ([("Alder AG", 412_000), ("Birch SA", 505_000)], [("Oak Ltd", 510_000)]),
    ],
)
def test_any_label_in_any_place_is_queried(bids, figures):
    for place in range(len(bids) + 1):
        checked = check_tender(lines([*bids[:place], *figures, *bids[place:]]))
        assert checked.light == "amber"
        assert all(f"“{label}”" in checked.detail for label, _ in figures)


@pytest.mark.parametrize("typed", [[142_000, 419_500, 423_000], [412_000, 491_500, 423_000]])
def test_a_typo_is_queried_in_bare_prices_and_in_bids_with_times(typed):
    assert "Amber: confirm the rows" in run("check", *typed).stdout
    times = [f"2024-03-1{day} 09:00" for day in (3, 4, 5)]
    assert check_tender(typed, firms="ABC", times=times).light == "amber"


def test_no_green_is_given_where_leaving_out_a_row_or_two_would_flag_the_rest():
    random = np.random.default_rng(0)
    lights = []
    for count in [4, 5, 6] * 5:
        prices = np.sort(random.lognormal(12, 0.12, count)).round()
        runs = (prices[a:b] for a in range(3) for b in range(count - 2 + a, count + 1) if b - a > 2)
        fragile = any(rest.std(ddof=1) / rest.mean() < 0.053 for rest in runs)
        lights.append(check_tender(prices).light)
        assert lights[-1] != "green" or not fragile
    assert {"green", "amber"} <= set(lights)


def test_under_a_dataset_its_own_flag_decides_and_its_firms_need_no_confirming():
    bids = simulate_market("railway", tenders=150).bids
    stored(bids)
    firms = bids["bidder"].value_counts().index[-3:].tolist()

    def checked(prices, *others):
        return check_tender(lines([*zip(firms, prices, strict=False), *others]))

    tight = [412_000, 412_700, 413_100]
    assert checked(tight).verdict == "unusual"
    assert (
        "Without “PTE” (520000), the prices are flagged" in checked(tight, ("PTE", 520_000)).detail
    )
    assert checked([412_000, 470_000, 540_000]).light == "green"
    assert checked([412_000, 470_000], ("PTE", 540_000)).queries() == (
        "Without “PTE”, too few bids are left to judge. Is it a firm's bid?",
    )


@pytest.mark.parametrize(
    "last", ["Budget\t500000", "Total\t1254500", "Jumla\t1254500", "\t1254500"]
)
def test_a_row_that_the_reader_left_out_can_be_made_a_bid(last):
    text = f"{lines(CLOSE)}\n{last}"
    assert len(check_tender(text).counted) == 3
    checked = check_tender(text, rows={4: "bid"})
    assert checked.counted["price"].iloc[-1] == float(last.split()[-1])
    assert checked.rows["reserve_price"].isna().all()
    assert len(checked.remarks) == 1 and "marked as a bid" in checked.remarks[0]


@pytest.mark.parametrize("flags", [["--row", "Elm=bid"], ["--row", "1=firm"], ["--row", "4=bid"]])
def test_an_unknown_row_or_role_is_refused(flags):
    assert run("check", 100, 115, 130, *flags).exit_code == 2


@pytest.mark.parametrize(
    ("columns", "cells", "more", "flag", "used"),
    [
        ("", "", "Budget\t125\n", ("--reserve-price", "300", "125"), "Estimate: 125.00"),
        ("\tEstimate", "\t125", "", ("--reserve-price", "300", "125"), "Estimate: 125.00"),
        ("\tTender", "\tNEW", "", ("--tender", "OLD", "NEW"), "Tender: NEW"),
        (
            "\tDeadline",
            "\t2024-03-13 12:00",
            "",
            ("--deadline", "2023-01-15 10:00", "2024-03-13 12:00:00"),
            "Deadline: 2024-03-13 12:00",
        ),
    ],
)
def test_pasted_details_win_and_a_difference_is_queried(columns, cells, more, flag, used):
    bids = "".join(f"{firm}\t{100 + 20 * n}{cells}\n" for n, firm in enumerate("ABCD"))
    text, (name, other, same) = f"Bidder\tPrice{columns}\n{bids}{more}", flag
    found = pasted(text, name, other)
    assert found["light"] == "amber" and f"not the {other}" in found["detail"]
    assert used in found["tender"]
    assert pasted(text, name, same)["light"] == "green"
