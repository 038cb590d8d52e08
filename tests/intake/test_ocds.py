import json
from pathlib import Path

import pandas as pd
import pytest

from bidscreen import intake
from bidscreen.bids.exclusions import Exclusion
from bidscreen.bids.market import prepare
from bidscreen.errors import InputError
from bidscreen.intake.formats import files, streams

INPUTS = Path(__file__).parents[1] / "inputs" / "ocds"


def bid(id, name, amount, **more):
    return {"id": id, "tenderers": [{"name": name}], "value": {"amount": amount}, **more}


def release(*bids, ocid="p1", date="2024-03-06T00:00:00Z", **more):
    return {"ocid": ocid, "date": date, "bids": {"details": list(bids)}, **more}


def award(status="active", *names, **more):
    return {"status": status, "suppliers": [{"name": name} for name in names], **more}


def lines(*documents):
    return "\n".join(map(json.dumps, documents))


def sample(name):
    return prepare(intake.read([INPUTS / name]).bids)


def prices(market):
    return market.bids.groupby("tender")["amount"].agg(list).tolist()


def winners(market):
    return market.named(market.bids).loc[market.bids["won"], "bidder"].tolist()


@pytest.fixture
def market(read):
    return lambda *documents: prepare(read(lines(*documents)).bids)


@pytest.fixture
def each(read):
    """Read many cases as the processes of one file, and give each one's rows."""

    def each(cases):
        bids = read(lines(*(one | {"ocid": name} for name, one in cases.items()))).bids
        return dict(list(bids.groupby("tender_id")))

    return each


THREE = bid("1", "A", 100), bid("2", "B", 110), bid("3", "C", 120)
TWO_LOTS = {"lots": [{"id": "x"}, {"id": "y"}]}
ONE = release(bid("1", "Alder", 1.234), bid("2", 'Birch "[[" \\', 1.5))


@pytest.mark.parametrize(
    "document",
    [
        ONE,
        [ONE],
        {"version": "1.1", "publisher": {"name": "x"}, "releases": [ONE]},
        {"records": [{"ocid": "p1", "releases": [{"url": "x"}], "compiledRelease": ONE}]},
        {"records": [{"ocid": "p1", "releases": [ONE]}]},
        {"ocid": "p1", "releases": [{"url": "x"}], "compiledRelease": ONE},
        {"releases": [ONE], "ocid": "p1", "compiledRelease": None},
        [{"releases": []}, {"records": [{"compiledRelease": ONE}]}],
        {"data": {"releases": [ONE]}},
    ],
)
def test_every_packaging(read, document):
    bids = read("\ufeff" + json.dumps(document, indent=1)).bids
    assert bids[["bidder", "price"]].values.tolist() == [["Alder", 1.234], ['Birch "[[" \\', 1.5]]


def test_releases_are_merged_in_order_of_time(read):
    releases = [
        release({"id": "2", "status": "withdrawn"}, date="2024-03-06T09:00:00Z"),
        release(bid("1", "Alder", 100), bid("2", "Birch", 90, status="valid"), date="2024-03-06"),
        release(bid("1", "Alder", 99), date="2024-03-06T10:00:00+02:00"),
    ]
    bids = read("\n".join(map(json.dumps, releases))).bids
    assert bids[["price", "status"]].values.tolist() == [[99, "valid"], [90, "withdrawn"]]


def test_awards_by_bid_or_by_supplier_and_lot(read):
    offers = [bid(f"{firm}{lot}", firm, 5, relatedLots=[lot]) for firm in "AB" for lot in "xy"]
    awards = [
        {"id": "1", "status": "active", "suppliers": [{"name": "A"}], "relatedLots": ["y"]},
        {"id": "2", "status": "cancelled", "relatedBids": ["Ax"]},
        {"id": "3", "status": "active", "relatedBid": "Bx"},
    ]
    process = release(*offers, awards=awards, tender={"lots": [{"id": "x"}, {"id": "y"}]})
    bids = read(json.dumps(process)).bids
    assert bids.loc[bids["won"].fillna(False), ["bidder", "lot"]].values.tolist() == [
        ["A", "y"],
        ["B", "x"],
    ]


def test_one_price_for_two_lots_is_compared_with_neither(read):
    lots = [{"id": lot, "value": {"amount": 10}} for lot in "xy"]
    offers = bid("1", "A", 9, relatedLots=["x"]), bid("2", "B", 17, relatedLots=["y", "x"])
    bids = read(json.dumps(release(*offers, tender={"lots": lots}))).bids
    assert bids[["lot", "reserve_price"]].values.tolist() == [["x", 10], ["x + y", 20]]


def test_what_is_no_bid_is_listed(read):
    named_elsewhere = {"id": "1", "tenderers": [{"id": "F1"}], "value": {"amount": 5}}
    invited = bid("2", "B", None, status="invited")
    first = release(named_elsewhere, invited, parties=[{"id": "F1", "name": "Alder"}])
    reading = read(json.dumps([first, release(ocid="p2")]))
    assert reading.bids["bidder"].tolist() == ["Alder"]
    assert reading.rejected["text"].tolist() == ["p1 | B | invited", "p2"]
    assert reading.rows_read == 3


@pytest.mark.parametrize(
    ("name", "amounts", "won"),
    [
        ("amountnet.json", [[100, 110, 120]], ["A"]),
        ("auction_dates.jsonl", [[3990, 4000, 4200]], ["Cedar"]),
        ("award_by_id.jsonl", [[900, 950, 990]], ["Birch LLC"]),
        ("award_disqualifies.jsonl", [[100_000, 101_000, 102_000]], ["Birch"]),
        ("bids_array.jsonl", [[900, 950, 990]], ["Alder"]),
        ("bids_without_lot.json", [[100, 110], [9000, 9100]], ["A", "A"]),
        ("cancelled.jsonl", [[100_000, 104_000, 109_000]], ["Alder"]),
        ("items.jsonl", [[8000, 8500, 9000], [100, 110, 120]], ["Birch", "Alder"]),
        ("localids.json", [[968, 1191, 1291], [932, 960, 1030]], ["GB-COH-0-1", "GB-COH-1-1"]),
        ("lotvalues.jsonl", [[900, 950, 990], [10_000, 11_000, 12_000]], ["Alder", "Alder"]),
        ("merge_noid.json", [[100, 110, 120, 130]], ["A"]),
        ("mixed_packages.jsonl", [[100, 110, 120]] * 3, ["A"] * 3),
        ("pending_award.json", [[100, 110, 120]], ["B"]),
        ("prozorro_api.json", [[900, 950, 990]], ["Alder"]),
        ("samename.json", [[100, 110, 120]], ["Alder Works (CZ-ICO-0)"]),
        ("two_suppliers.json", [[100, 110, 120]], ["B", "C"]),
    ],
)
def test_samples(name, amounts, won):
    found = sample(name)
    assert (prices(found), winners(found)) == (amounts, won)


def test_terms_of_samples():
    assert sample("newyear.json").tenders["date"].tolist() == [pd.Timestamp("2024-12-31")]
    terms = sample("lot_fields.json").tenders.loc[0, ["buyer", "category", "reserve_price"]]
    assert terms.tolist() == ["Town", "works", 130]


def test_a_record_without_content_is_listed(read):
    reading = intake.read([INPUTS / "record_onlylinked.json"])
    assert (len(reading.bids), reading.rejected["text"].tolist()) == (3, ["ocds-x-2"])
    with pytest.raises(InputError, match="only links to its releases"):
        read(lines({"ocid": "p1", "releases": [{"url": "x"}]}))


def test_bids_without_amounts_are_said_to_have_none(read):
    for text in (INPUTS / "no_prices.jsonl").read_text(), lines(release(bid("1", "A", None))):
        with pytest.raises(InputError, match="have no amounts"):
            read(text)


def test_a_long_file_is_cut_only_between_values(read, monkeypatch):
    monkeypatch.setattr(streams, "BLOCK", 400)
    many = [release(*THREE, ocid=f"p{number}") for number in range(20)]
    package = '{"releases": [\n' + ",\n".join(map(json.dumps, many[:10])) + "\n]}\r\n"
    assert len(read(package + lines(*many[10:])).bids) == 60
    with pytest.raises(InputError, match=r"Line 16 of a\.csv is not valid JSON"):
        read(lines(*many[:15]) + '\n{"ocid" 1}\n' + lines(*many[15:]))


def test_a_preview_reaches_the_first_bids(write):
    notices = [release(ocid=f"notice{number}") for number in range(5)]
    path = write(lines(*notices, release(*THREE), release(*THREE, ocid="p2")))
    (table,) = files.load([path], most=1)
    assert (len(table.cells), table.partial) == (3, True)


def test_merging(read):
    def later(*bids):
        return release(*bids, date="2024-04-01T00:00:00Z")

    def merged(*releases):
        bids = read(lines(*releases)).bids
        return bids[["bidder", "price", "status"]].fillna(0).values.tolist()

    a, b = bid(None, "A", 100), bid(None, "B", 110)
    restated = merged(release(a), later(a | {"status": "disqualified"}, b))
    assert restated == [["A", 100, "disqualified"], ["B", 110, "valid"]]
    erased = merged(release(*THREE[:2]), later({"id": 1, "value": None}, bid("2", "B Ltd", 110)))
    assert erased == [["A", 0, "valid"], ["B Ltd", 110, "valid"]]
    x, y = (bid("1", "A", 100, relatedLots=[lot]) for lot in "xy")
    one_id = merged(release(x, y), later(y | {"value": {"amount": 70}}))
    assert one_id == [["A", 100, "valid"], ["A", 70, "valid"]]


def test_who_won(each):
    joint = bid("4", "B", 130) | {"tenderers": [{"name": "D"}, {"name": "B"}]}
    registered = {"scheme": "AM-TIN", "id": "0257"}
    parties = [{"id": key, "identifier": registered} for key in ("bidder", "supplier")]
    known = bid("4", "D", 130) | {"tenderers": [{"id": "bidder", "name": "D"}]}
    numbered = [one | {"tenderers": [{"id": one["id"], **one["tenderers"][0]}]} for one in THREE]
    by_lot = [bid(None, "A", 5, relatedLots=["x"]), bid(None, "A", 7, relatedLots=["y"])]
    cases = {
        "stranger": (release(*THREE, awards=[award("active", "Z")]), []),
        "undone": (release(*THREE, awards=[award("cancelled", "A")]), []),
        "fruitless": (release(*THREE, tender={"status": "unsuccessful"}), []),
        "replaced": (release(*THREE, awards=[award("pending", "A"), award("active", "b")]), [110]),
        "amount": (release(*THREE, awards=[award(value={"amount": 120})]), [120]),
        "joint": (release(*THREE, joint, awards=[award("active", "B", "D")]), [130]),
        "leader": (release(*THREE, joint, awards=[award("active", "D")]), [130]),
        "alone": (release(*THREE, joint, awards=[award("active", "B")]), [110]),
        "shared": (release(*THREE, awards=[award("active", "A", "C", "Z")]), [100, 120]),
        "register": (
            release(*THREE, known, parties=parties, awards=[{"suppliers": [{"id": "supplier"}]}]),
            [130],
        ),
        "numbered anew": (
            release(*numbered, awards=[{"suppliers": [{"id": "1", "name": "C"}]}]),
            [120],
        ),
        "which lot": (release(*by_lot, tender=TWO_LOTS, awards=[award("active", "A")]), []),
        "lot by amount": (
            release(*by_lot, tender=TWO_LOTS, awards=[award("active", "A", value={"amount": 7})]),
            [7],
        ),
    }
    found = each({name: process for name, (process, _) in cases.items()} | {"open": ONE})
    assert found.pop("open")["won"].isna().all()
    won = {
        name: bids.loc[bids["won"].astype(bool), "price"].tolist() for name, bids in found.items()
    }
    assert won == {name: expected for name, (_, expected) in cases.items()}


def test_an_unsuccessful_award_disqualifies_unless_it_only_marks_the_losers(each):
    awards = {
        "turned down": [award("unsuccessful", "A"), award("pending", "B")],
        "reinstated": [award("unsuccessful", "A"), award("active", "A")],
        "losers": [award("active", "A"), award("unsuccessful", "B"), award("unsuccessful", "C")],
        "all": [award("unsuccessful", name) for name in "ABC"],
    }
    found = each({name: release(*THREE, awards=stated) for name, stated in awards.items()})
    out = {name: "".join(b["bidder"][b["status"] == "disqualified"]) for name, b in found.items()}
    assert out == {"turned down": "A", "reinstated": "", "losers": "", "all": "ABC"}


def test_award_rules_are_filled_only_where_stated(each):
    sealed = {"techniques": {"hasElectronicAuction": False}}
    quality = {"criteria": [{"type": "price"}, {"type": "quality"}]}
    cases = {
        "technique": (
            {"lots": [{"id": 1, "techniques": {"hasElectronicAuction": True}}]},
            "auction",
        ),
        "method": (
            {"submissionMethod": "electronicAuction", "awardCriteria": "priceOnly"},
            "auction",
        ),
        "held": ({"auctionPeriod": {"startDate": "2024-03-01T10:00:00Z"}}, "auction"),
        "rated": ({"awardCriteria": "ratedCriteria"}, "scored"),
        "breakdown": ({"lots": [{"id": 1, "awardCriteria": quality}]}, "scored"),
        "sealed": (sealed | {"awardCriteria": "priceOnly"}, "lowest"),
        "perhaps an auction": ({"awardCriteria": "priceOnly"}, ""),
        "silent": ({}, ""),
    }
    found = each({name: release(*THREE, tender=tender) for name, (tender, _) in cases.items()})
    rules = {name: bids["award_rule"].fillna("").iloc[0] for name, bids in found.items()}
    assert rules == {name: rule for name, (_, rule) in cases.items()}


def test_later_criteria_replace_the_whole_list(read):
    def with_criteria(date, *kinds):
        lot = {"id": 1, "awardCriteria": {"criteria": [{"type": kind} for kind in kinds]}}
        return release(*THREE, date=date, tender={"lots": [lot]})

    first = with_criteria("2024-03-06T00:00:00z", "price", "quality")
    corrected = with_criteria("2024-03-07T00:00:00z", "price")
    assert set(read(lines(first)).bids["award_rule"]) == {"scored"}
    assert "scored" not in set(read(lines(corrected, first)).bids["award_rule"])


def test_lots_have_their_own_terms(market):
    period = {"startDate": "2023-12-01T09:00:00+09:00", "endDate": "2024-01-01T02:00:00+09:00"}
    own = {"id": "x", "title": "North", "buyer": {"id": "port"}, "mainProcurementCategory": "goods"}
    tender = {"title": "Salt", "tenderPeriod": period, "mainProcurementCategory": "works"}
    tender["lots"] = [own, {"id": "y", "status": "cancelled"}]
    parties = [{"id": "port", "name": "Port"}, {"id": "town", "name": "Town", "roles": ["buyer"]}]
    offers = (bid(lot, "A", 50, relatedLots=[lot]) for lot in "xy")
    tenders = market(release(*offers, tender=tender, parties=parties)).tenders
    assert tenders[["title", "buyer", "category", "cancelled", "n_bids"]].values.tolist() == [
        ["Salt: North", "Port", "goods", False, 1],
        ["Salt", "Town", "works", True, 0],
    ]
    assert set(tenders["date"]) == {pd.Timestamp("2024-01-01")}
    assert set(tenders["published_at"]) == {pd.Timestamp("2023-12-01", tz="UTC")}


def test_items_tell_what_a_bid_is_for(each):
    def item(id, price, **more):
        return {"id": id, "quantity": 2, "unit": {"value": {"amount": price}}, **more}

    both = [bid(firm, firm, 60, items=[item("p", 10), item("q", 20)]) for firm in "AB"]
    in_lots = TWO_LOTS | {"items": [{"id": "p", "relatedLot": "x"}, {"id": "q", "relatedLot": "y"}]}
    apart = [award("active", firm, items=[{"id": id}]) for firm, id in ("Ap", "Bq")]
    found = each(
        {
            "whole": release(*both, awards=[award("active", "A", items=both[0]["items"])]),
            "lots": release(*both, tender=in_lots),
            "apart": release(*both, awards=apart, tender={"items": [item("p", 12), item("q", 25)]}),
            "own ids": release(*(bid(firm, firm, None, items=[item(firm, 9)]) for firm in "AB")),
        }
    )
    assert {name: bids[["lot", "price"]].values.tolist() for name, bids in found.items()} == {
        "whole": [["", 60]] * 2,
        "lots": [["x", 20], ["y", 40]] * 2,
        "apart": [["p", 20], ["q", 40]] * 2,
        "own ids": [["", 18]] * 2,
    }
    assert found["apart"]["won"].tolist() == [True, False, False, True]
    assert found["apart"]["reserve_price"].tolist() == [24, 50] * 2


def test_bids_for_unnamed_lots_are_not_pooled(read):
    pooled = release(*THREE, bid("4", "A", 9000), tender=TWO_LOTS, ocid="p2")
    reading = read(lines(release(*THREE, tender=TWO_LOTS), pooled))
    assert set(reading.bids["tender_id"]) == {"p1"}
    assert reading.rejected["text"].tolist()[-1] == "p2 | 9000 | A"


def test_firms_across_processes(market):
    def process(ocid, *tenderers):
        offers = ({"tenderers": [one], "value": {"amount": 100}} for one in tenderers)
        return release(*offers, ocid=ocid)

    def firm(name, number):
        return {"name": name, "identifier": {"scheme": "UA-EDR", "id": number}}

    found = market(
        process("p1", {"id": 1}, firm("Elm", "17"), firm("Fir", "00000000"), {"id": "GB-COH-5"}),
        process("p2", {"id": 1}, firm("Elm", "17"), firm("Oak", "00000000"), {"id": "GB-COH-5"}),
        process("p3", firm("ELM Ltd", 17)),
    )
    assert list(found.firms) == ["1 (p1)", "1 (p2)", "Elm", "Fir", "GB-COH-5", "Oak"]


def test_amounts_are_taken_on_the_basis_that_all_share(each):
    def process(reserve, *values):
        offers = (one | {"value": value} for one, value in zip(THREE, values, strict=False))
        return release(*offers, tender={"value": reserve})

    def gross(amount, **more):
        return {"amount": amount, "valueAddedTaxIncluded": True, **more}

    net = {"amount": 130, "valueAddedTaxIncluded": False}
    found = each(
        {
            "net": process(net, gross(120, amountNet=100), {"amountNet": 110}),
            "gross": process(gross(156), {"amount": 100, "amountGross": 120}, gross("132")),
        }
    )
    assert found["net"][["price", "reserve_price"]].values.tolist() == [[100, 130], [110, 130]]
    assert found["gross"][["price", "reserve_price"]].values.tolist() == [[120, 156], [132, 156]]


def test_net_and_gross_amounts_are_not_compared(market):
    assert sample("vat.jsonl").tenders["problem"].tolist() == [Exclusion.MIXED_CURRENCIES]
    net = (one | {"value": {"amountNet": one["value"]["amount"]}} for one in THREE)
    found = market(release(*net, tender={"value": {"amountGross": 150}}))
    assert prices(found) == [[100, 110, 120]]
    assert found.tenders["reserve_price"].isna().all()


def prozorro(has_auction):
    def offer(number, status, *values):
        firm = {"name": f"ТОВ {number}", "identifier": {"scheme": "UA-EDR", "id": f"3000{number}"}}
        per_lot = [
            {"relatedLot": lot, "status": own, "value": {"amount": amount, "currency": "UAH"}}
            for lot, (amount, own) in zip("xy", values, strict=False)
        ]
        about = {"status": status, "date": "2024-01-09T10:00:00.123456+02:00"}
        return {"id": f"b{number}", "tenderers": [firm], "lotValues": per_lot, **about}

    tender = TWO_LOTS | {
        "tenderID": "UA-2024-01-02-000007-a",
        "submissionMethod": "electronicAuction",
        "awardCriteria": "lowestCost",
        "procuringEntity": {"name": "Рада", "address": {"region": "Львівська область"}},
        "bids": [
            offer(1, "active", (500, "active"), (7000, "active")),
            offer(2, "active", (600, "pending"), (6000, "unsuccessful")),
            offer(3, "unsuccessful", (400, "pending")),
            offer(4, "draft", (300, None)),
            {"id": "b5", "status": "deleted"},
        ],
        "awards": [
            {"id": "a1", "status": "unsuccessful", "bid_id": "b1", "lotID": "x"},
            {"id": "a2", "status": "active", "bid_id": "b2", "lotID": "x"},
            {"id": "a3", "status": "pending", "bid_id": "b1", "lotID": "y"},
        ],
    }
    return {"data": tender, "config": {"hasAuction": has_auction}}


@pytest.mark.parametrize(("has_auction", "rule"), [(True, "auction"), (False, "lowest")])
def test_a_tender_from_prozorro(market, has_auction, rule):
    found = market(prozorro(has_auction))
    assert (prices(found), winners(found)) == ([[600], [7000]], ["ТОВ 2", "ТОВ 1"])
    disqualified = found.excluded[found.excluded["reason"] == Exclusion.DISQUALIFIED]
    assert disqualified["amount"].tolist() == [400, 500, 6000]
    assert found.tenders[["buyer", "region", "award_rule"]].values.tolist() == (
        [["Рада", "Львівська область", rule]] * 2
    )


def test_an_auction_known_by_its_local_name(market):
    tender = {"procurementMethod": "open", "procurementMethodDetails": "Էլեկտրոնային աճուրդ"}
    assert market(release(*THREE, tender=tender)).tenders["award_rule"].tolist() == ["auction"]


def test_codes_in_capitals_and_a_supplier_spelt_otherwise(market):
    assert winners(market(release(*THREE, awards=[award("Active", "B.")]))) == ["B"]
    assert market(release(*THREE, tender={"status": "Cancelled"})).tenders["cancelled"].all()


def test_amounts_in_text_follow_the_files_decimal_mark(market):
    assert prices(market(release(bid("1", "A", "1.200"), bid("2", "B", "1.350,50")))) == [
        [1200, 1350.5]
    ]


def test_a_number_beside_amounts_in_text_is_exact(market):
    bids = bid("1", "A", 100.125), bid("2", "B", "110,5"), bid("3", "C", 120)
    assert prices(market(release(*bids))) == [[100.125, 110.5, 120]]


def point(*coordinates):
    return {"geometry": {"type": "Point", "coordinates": coordinates}}


@pytest.mark.parametrize(
    ("places", "latitude"),
    [
        ([point(24.03, 49.84)], 49.84),
        ([{"latitude": "49,84", "longitude": 24.03}, {"description": "The yard"}], 49.84),
        ([point(24.03, 49.84), point(30.5, 50.4)], 0),
        ([point([24, 49], [25, 50]), "The yard"], 0),
    ],
)
def test_a_lot_is_where_its_items_are_delivered(market, places, latitude):
    process = prozorro(False)
    items = [{"relatedLot": "x", "deliveryLocation": place} for place in places]
    items.append({"relatedLot": "y", "deliveryLocation": point(-3.7, -40.4)})
    process["data"]["items"] = [item | {"id": n} for n, item in enumerate(items)]
    tenders = market(process).tenders
    assert tenders["latitude"].fillna(0).tolist() == [latitude, -40.4]
    assert tenders["longitude"][1] == -3.7


def test_nulls_remove_a_bid_and_a_supplier():
    found = intake.read([INPUTS / "removed_by_nulls.json"]).bids
    assert found[["bidder", "won"]].values.tolist() == [
        ["Alder", False],
        ["Birch", True],
        ["Cedar", False],
    ]


@pytest.mark.parametrize(
    "nulls",
    [
        {"tenderers": None, "value": None},
        {"tenderers": [{"id": "C", "name": None}], "value": {"amount": None}},
    ],
)
def test_a_bid_is_removed_even_if_its_date_is_left(read, nulls):
    last = bid("3", "C", 120, date="2024-03-01") | {"tenderers": [{"id": "C", "name": "C"}]}
    first = release(*THREE[:2], last, awards=[award("active", "A", id="1", value={"amount": 100})])
    undone = [{"id": "1", "status": None, "suppliers": None}, award("active", "B", id="2")]
    later = release({"id": "3"} | nulls, date="2024-04-01t00:00:00z", awards=undone)
    assert read(lines(later, first)).bids["won"].tolist() == [False, True]


def test_a_list_of_criteria_is_replaced_whole(read):
    def stating(date, *kinds):
        criteria = {"criteria": [{"type": kind} for kind in kinds]}
        tender = {"lots": [{"id": 1, "awardCriteria": criteria}]}
        return release(*THREE, date=date, tender=tender)

    first, later = (
        stating("2024-03-01T00:00:00z", "quality"),
        stating("2024-03-02T00:00:00z", "price"),
    )
    assert read(lines(later, first)).bids["award_rule"].isna().all()
