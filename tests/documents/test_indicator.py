import pandas as pd

from bidscreen import (
    check_tender,
    find_groups,
    find_leads,
    flag_tenders,
    queue_tenders,
    write_referral,
)
from bidscreen.documents import Comparison, File, Match, Side
from bidscreen.simulate import simulate_market
from bidscreen.store import contents, offers, settings
from bidscreen.workflows import screened_dataset
from tests.support import opened, read_word, stored, words_on

BIDS = simulate_market("railway", tenders=150).bids
PUBLISHED = pd.Timestamp("2010-01-01 09:00")


def comparison(first, second, kind="author", reference=True, untested=""):
    sides = Side(first, "a.pdf", "Anna Meier"), Side(second, "b.pdf", "Anna Meier")
    files = File(first, "a.pdf", "1"), File(second, "b.pdf", "2", untested)
    matches = (Match(kind, "Anna Meier", sides),) if kind else ()
    return Comparison(files, (first, second), reference, matches)


def meetings():
    """The two firms that met most often, and where."""
    pairs = BIDS.merge(BIDS, on="tender_id").query("bidder_x < bidder_y")
    firms = pairs.value_counts(["bidder_x", "bidder_y"]).index[0]
    met = pairs[(pairs["bidder_x"] == firms[0]) & (pairs["bidder_y"] == firms[1])]
    return firms, met["tender_id"].unique().tolist()


def test_a_kept_match_is_a_flag_a_lead_and_part_of_later_checks():
    dataset, (firms, (first, clear, scan, other, *_)) = stored(BIDS), meetings()
    before = screened_dataset.of_dataset(dataset)
    offers.keep(dataset, first, "", comparison(*firms))
    offers.keep(dataset, clear, "", comparison(*firms, kind=""))
    offers.keep(dataset, scan, "", comparison(*firms, kind="", untested="is a scan."))
    flags = flag_tenders("bids").set_index("tender_id")["shared_documents"]
    assert flags[[first, clear, scan, other]].fillna(-1).tolist() == [1, 0, -1, -1]
    assert first in queue_tenders("bids").query("listed == 1")["tender_id"].head(5).tolist()
    (lead,) = [one for one in find_leads("bids") if one.firms == firms]
    assert not lead.strong and "share an author" in lead.facts[0].text
    assert "Anna Meier" in words_on(opened("tender", dataset, tender=first))

    after, leakage = screened_dataset.of_dataset(dataset), before.indicators["leakage"]
    assert after.market.fingerprint != before.market.fingerprint
    jobs = (one.job(leakage.analysis, leakage.settings)[0] for one in (before, after))
    assert len(set(jobs)) == 1

    bids = after.market.bids_of(after.market.number_of(first))
    check = check_tender(bids["price"], firms=bids["bidder"], tender_id=first, dataset="bids")
    assert check.light != "green" and check.outcomes["shared_documents"].flagged

    settings.merge_spellings(dataset, firms, firms[0])
    assert not flag_tenders("bids")["shared_documents"].sum()


def test_the_referral_prints_the_matches(tmp_path):
    dataset, (firms, met) = stored(BIDS), meetings()
    offers.keep(dataset, met[0], "", comparison(*firms, reference=False))
    number = next(n for n, one in enumerate(find_leads("bids"), 1) if one.firms == firms)
    write_referral("bids", tmp_path / "referral.docx", lead=number)
    text, tables = read_word((tmp_path / "referral.docx").read_bytes())
    assert "were not given" in text and "SHA-256 1." in text
    assert any("«Anna Meier»" in table.to_csv() for table in tables)


def test_only_telling_matches_are_a_sign_of_a_group():
    dataset, (firms, met) = stored(BIDS), meetings()
    for reference in (False, True):
        for tender in met[:4]:
            offers.keep(dataset, tender, "", comparison(*firms, reference=reference))
        (group,) = find_groups("bids", test=firms).groups
        assert ("shared_documents" in group.surprises) == reference


def test_a_match_of_a_tender_or_firm_that_is_gone_breaks_nothing():
    dataset = stored(BIDS)
    offers.keep(dataset, "gone", "", comparison("A", "B"))
    assert screened_dataset.of_dataset(dataset).market.offers is None
    offers.keep(dataset, contents.market(dataset).tenders["tender_id"][0], "", comparison("A", "B"))
    assert flag_tenders("bids")["shared_documents"].sum() == 1
    assert not any("A" in lead.firms for lead in find_leads("bids"))


def test_a_tender_is_fully_tested_without_its_offers():
    bids = simulate_market("railway", tenders=400).bids
    lowest = bids.groupby("tender_id")["price"].transform("min")
    bids = bids.assign(won=bids["price"] == lowest, status="valid")
    bids.loc[bids["price"].idxmax(), "status"] = "disqualified"
    signals = screened_dataset.of_dataset(stored(bids.assign(published_at=PUBLISHED))).queue.signals
    assert (signals == "Not flagged").any()
