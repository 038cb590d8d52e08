import json

import pytest


def bid(id, name, amount, **more):
    return {"id": id, "tenderers": [{"name": name}], "value": {"amount": amount}, **more}


def release(*bids, ocid="p1", date="2024-03-06T00:00:00Z", **more):
    return {"ocid": ocid, "date": date, "bids": {"details": list(bids)}, **more}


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
