import io
import json
from collections import Counter
from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import bidscreen
from bidscreen.errors import InputError
from tests.support import run

RIVALS = pd.DataFrame(
    {"tender_id": "T1", "bidder": ["Alder AG", "Birch Ltd", "Cedar"], "price": [100, 111, 125]}
).assign(date="2020-06-01")
BOTH = ["Alder AG", "Birch Ltd"]


def table(text):
    return pd.read_csv(io.StringIO(text), dtype="str", keep_default_na=False, sep=";")


def links(register, bids=RIVALS, **options):
    register = table(register) if isinstance(register, str) else register
    found = bidscreen.find_links(bids, register=register, **options).table()
    return sorted((*row.firms, row.kind, row.tenders) for row in found.itertuples())


def of_two(column, one, other):
    return pd.DataFrame({"bidder": BOTH, column: [one, other]})


@pytest.mark.parametrize(
    ("kind", "one", "other"),
    [
        ("owner", "Dr. Jürg Müller", "MUELLER, Juerg"),
        ("owner", "Omega Holdings Limited", "omega holding ltd."),
        ("owner", "Omega S.A.", "Omega"),
        ("owner", "CHE-123.456.788", "CHE123456788"),
        ("director", "Ann Lee; Bo Kim", "Bo Kim"),
        ("address", "Bahnhofstraße 12a, 8001 Zürich", "BAHNHOF STR. 12 A, CH-8001 Zuerich"),
        ("address", "12 High Street, London SW1A 1AA", "12, high st.  london sw1a1aa, UK"),
        ("address", "г. Тверь, улица Мира, дом 7", "Тверь, ул. Мира, 7"),
        ("address", "Via XX Settembre 4, Roma", "V. XX Settembre, 4 - ROMA"),
        ("address", "PO Box 1234, Bern", "P.O. Box 1234 Bern"),
        ("address", "1234 Main Street", "1234 main st"),
        ("phone", "+41 (0)44 668 18 00", "044/668.18.00"),
        ("phone", "0044 20 7946 0958", "(020) 7946-0958 ext. 12"),
        ("phone", "1-202-555-0143", "+1 202 555 0143"),
        ("email", "Office@Example.org ", "mailto:office@example.org"),
        ("bank_account", "CH93 0076 2011 6238 5295 7", "IBAN ch9300762011623852957"),
        ("bank_account", "0012345-61", "1234561"),
    ],
)
def test_spellings_of_one_value_link(kind, one, other):
    assert links(of_two(kind, one, other)) == [(*BOTH, kind, 1)]


@pytest.mark.parametrize(
    ("kind", "one", "other"),
    [
        ("owner", "Mario Rossi", "Moira Rossi"),
        ("owner", "Omega AG", "Omega GmbH"),
        ("owner", "DR Holding", "MS Holding"),
        ("owner", "Ann Bauer", "Ann Baur"),
        ("owner", "Person 12", "Person 21"),
        ("address", "Flat 3, 12 Mill Lane", "Flat 12, 3 Mill Lane"),
        ("address", "12 Mill Lane", "12 Mill Road"),
        ("address", "12 Mill Lane, Ely", "12 Mill Lane, Bath"),
        ("phone", "212 555 0143", "312 555 0143"),
        ("email", "ann@example.org", "bo@example.org"),
        ("bank_account", "CH93 0076 2011 6238 5295 7", "CH93 0076 2011 6238 5295 8"),
    ],
)
def test_values_that_only_look_alike_do_not(kind, one, other):
    assert links(of_two(kind, one, other)) == []


@pytest.mark.parametrize(
    ("kind", "value", "why"),
    [
        *((kind, "N/A", "no value") for kind in ("owner", "address", "phone", "bank_account")),
        ("director", "-", "no value"),
        ("owner", "Not disclosed", "no value"),
        ("email", "noreply@example.org", "no value"),
        ("phone", "+41 00 000 00 00", "no value"),
        ("phone", "999-999-9999", "no value"),
        *(("phone", filler, "no value") for filler in ("0000000000", "5555555555", "9876543210")),
        ("bank_account", "00000000", "no value"),
        ("phone", "044 XXX XX 12", "masked"),
        ("bank_account", "****4421", "masked"),
        ("email", "j***@example.org", "masked"),
        ("bank_account", "4.11E+15", "incomplete"),
        ("address", "8001 Zürich", "incomplete"),
        ("address", "London", "incomplete"),
        ("phone", "+41", "incomplete"),
    ],
)
def test_what_says_nothing_is_set_aside_and_told(kind, value, why):
    found = bidscreen.find_links(RIVALS, register=of_two(kind, value, value))
    assert found.rows.empty
    ((told, _, firms, reason),) = found.set_aside.to_numpy()
    assert (told, firms) == (kind, 2) and why in reason


@pytest.mark.parametrize(("kind", "value"), [("address", "1 Plaza Way"), ("owner", "The State")])
def test_a_crowd_counts_the_firms_that_never_bid(kind, value):
    def with_others(count):
        return pd.DataFrame({"bidder": [*BOTH, *(f"Other {n}" for n in range(count))], kind: value})

    assert links(with_others(3)) == [(*BOTH, kind, 1)]
    assert links(with_others(20)) == []


def test_a_state_holding_is_a_crowd_through_its_divisions():
    rows = [("Alder AG", "State"), ("Birch Ltd", "State"), ("State", "Ministry")]
    rows += [(f"Division {n}", "State") for n in range(3)]
    rows += [(f"Works {n}", f"Division {n % 3}") for n in range(12)]
    assert links(pd.DataFrame(rows, columns=["bidder", "owner"])) == []


def test_a_nominee_director_of_many_can_own_two():
    register = pd.DataFrame({"bidder": [*BOTH, *"DEFGHIJKLM"], "director": "Ann Lee"})
    register.loc[:1, "owner"] = "Ann Lee"
    assert links(register) == [(*BOTH, "owner", 1)]


def test_chains_of_holdings_are_followed_by_name_or_id_and_cycles_end():
    register = """bidder;bidder_id;owner;address
Alder AG;;North Holding;
Birch Ltd;;H-02;
North Holding AG;H01;Top Ltd;
South;H02;Mid;
Mid;;Top Limited;
Top Ltd;;Mid;7 Quay Road
Cedar;;Cedar;"""
    found = bidscreen.find_links(RIVALS, register=table(register))
    assert links(register) == [(*BOTH, "owner", 1)]
    assert set(found.rows["value"]) == {"Top Ltd", "Mid"}


def test_a_long_chain_is_no_crowd():
    chain = [(f"Layer {n}", f"Layer {n + 1}") for n in range(15)]
    rows = [("Alder AG", "Layer 0"), ("Birch Ltd", "Layer 15"), *chain]
    assert links(pd.DataFrame(rows, columns=["bidder", "owner"])) == [(*BOTH, "owner", 1)]


@pytest.mark.parametrize(
    ("register", "kind"),
    [
        ("bidder;owner\nBirch Ltd;ALDER AG", "owner"),
        ("bidder;bidder_id;owner\nAlder AG;7;Ann Lee\nBirch Ltd;7;Ann Lee", "owner"),
        ("bidder;owner;phone\nBirch Ltd;Alder AG;\nAlder AG;Ann Lee;044 668 18 00", "owner"),
        ("bidder;owner;director\nAlder AG;Ann Lee;\nBirch Ltd;;Ann Lee", "director"),
        ("bidder;owner;director\nAlder AG;Ann Lee;Ann Lee\nBirch Ltd;Ann Lee;", "owner"),
        ("bidder;owner;director\nAlder AG;N;\nBirch Ltd;S;\nN;;Bo Kim\nS;;Bo Kim", "director"),
    ],
)
def test_a_parent_or_a_person_in_two_roles_links_once(register, kind):
    assert links(register) == [(*BOTH, kind, 1)]


@pytest.mark.parametrize(
    ("start", "end", "tenders"),
    [
        ("", "", 3),
        ("2020-06-01", "present", 2),
        ("", "1.6.2020", 2),
        ("2019", "2020", 2),
        ("2022", "", 0),
    ],
)
def test_a_link_holds_at_the_time_also_through_a_holding(start, end, tenders):
    years = [
        RIVALS.assign(tender_id=f"T{year}", date=f"{year}-06-01") for year in (2019, 2020, 2021)
    ]
    register = (
        f"bidder;owner;from;until\nAlder AG;Ann Lee;;\nBirch Ltd;Mid;;\nMid;Ann Lee;{start};{end}"
    )
    assert links(register, pd.concat(years)) == [(*BOTH, "owner", tenders)][: bool(tenders)]


def test_without_dates_of_tenders_owners_must_overlap():
    register = "bidder;owner;from;until\nAlder AG;Ann Lee;;2015-01-31\nBirch Ltd;Ann Lee;{};"
    assert links(register.format("2015-02-01"), RIVALS.drop(columns="date")) == []
    assert links(register.format("2015-01-01"), RIVALS.drop(columns="date"))


def test_unclear_dates_are_asked_about():
    register = "bidder;owner;until\nAlder AG;Ann Lee;03/07/2020\nBirch Ltd;Ann Lee;"
    with pytest.raises(InputError, match="--date-order"):
        links(register)
    assert links(register, date_order="dmy") and not links(register, date_order="mdy")


def test_ids_come_before_names_and_a_name_alone_says_so():
    bids = RIVALS.assign(bidder_id=["007", "8", "9"])
    register = table("bidder;bidder_id;phone\nOld Name;7;\nBirch Ltd;8;\nCedar;10;")
    found = bidscreen.find_links(bids, register=register.assign(phone="044 668 18 00"))
    assert found.table()[["firms", "by_name"]].to_numpy().tolist() == [[BOTH, False]]
    assert "2 of 3 bidders, 0 of them by name" in found.matched
    by_name = bidscreen.find_links(RIVALS, register=register.assign(phone="044 668 18 00"))
    assert by_name.table()[["firms", "by_name"]].to_numpy().tolist() == [
        [["Birch Ltd", "Cedar"], True]
    ]


@pytest.mark.parametrize(
    ("register", "linked"),
    [
        ("bidder;owner\nALDER A.G.;Ann Lee\nBirch;Ann Lee", True),
        ("bidder;owner\nAlder GmbH;Ann Lee\nBirch Ltd;Ann Lee", False),
        (
            "bidder;bidder_id;owner\nAlder AG;1;Ann Lee\nAlder AG;2;Bo Kim\nBirch Ltd;3;Ann Lee",
            False,
        ),
        ("bidder;owner;owner_id\nAlder AG;Ann Lee;P1\nBirch Ltd;Ann Lee;P2", False),
        ("bidder;owner;owner_id\nAlder AG;Ann Lee;P1\nBirch Ltd;Ann Kim;P1", True),
        ("Company name;Shareholder 1;Shareholder 2\nAlder AG;Bo;Ann Lee\nBirch Ltd;Ann Lee;", True),
        ("bidder;owner\nAlder AG;\nBirch Ltd;", False),
    ],
)
def test_namesakes_are_kept_apart(register, linked):
    assert bool(links(register)) == linked


def test_partners_in_a_joint_bid_are_no_rivals():
    joint = pd.DataFrame({"tender_id": "T2", "bidder": [None, "Cedar"], "price": [90, 95]})
    bids = pd.concat(
        [
            RIVALS,
            joint.assign(members=["Alder AG|Birch Ltd", None], ip_address=["203.0.113.9", None]),
        ]
    )
    register = of_two("owner", "Ann Lee", "Ann Lee")
    assert links(register, bids) == [(*BOTH, "owner", 1)]
    flags = bidscreen.flag_tenders(bids, register=register)["linked_bidders"]
    assert flags[0] == 1 and pd.isna(flags[1])


@pytest.mark.parametrize(
    ("one", "other", "linked"),
    [
        ("203.0.113.9", "::ffff:203.0.113.9", True),
        ("203.0.113.9:4431", "203.000.113.009, 198.51.100.2", True),
        ("2001:db8::1", "2001:0DB8:0:0:0:0:0:1", True),
        ("203.0.113.9", "203.0.113.90", False),
        *(
            (one, one, False)
            for one in ("203.0.113.xxx", "203.0.113.0", "::1", "127.0.0.1", "0.0.0.0")
        ),
    ],
)
def test_bids_from_one_address(one, other, linked):
    bids = RIVALS.assign(ip_address=[one, other, "198.51.100.77"])
    assert links(None, bids) == [(*BOTH, "ip_address", 1)] * linked


def market(firms, per_tender):
    rows = [
        (f"T{n}", f"F{(n + k) % firms}", 100 + k) for n in range(firms) for k in range(per_tender)
    ]
    return pd.DataFrame(rows, columns=["tender_id", "bidder", "price"])


@pytest.mark.parametrize("firms", [6, 30])
def test_a_gateway_or_a_clerk_links_nobody_and_clears_nobody(firms):
    bids = market(firms, 3).assign(ip_address="192.0.2.1", submitted_by="clerk.one")
    assert bidscreen.flag_tenders(bids)["linked_bidders"].isna().all()
    assert bidscreen.find_links(bids).set_aside["firms"].tolist() == [firms, firms]


def test_many_firms_that_bid_together_are_a_ring_and_no_crowd():
    ring = pd.DataFrame({"tender_id": "R", "bidder": list("ABCDEFGHIJKL"), "price": range(90, 102)})
    bids = pd.concat([market(30, 3), ring.assign(ip_address="203.0.113.9")])
    assert len(links(None, bids)) == 66


def test_a_portal_s_log_is_joined_later(tmp_path):
    bidscreen.import_bids(RIVALS, "d")
    log = "T1,Alder AG,203.0.113.9,lee\nT1,Alder AG,203.0.113.8,lee\nT1,Birch Ltd,203.0.113.8,Lee\n"
    (tmp_path / "log.csv").write_text(f"Tender,Bidder,Client IP,User\n{log}")
    bidscreen.import_bids(tmp_path / "log.csv", "d", on_change="add")
    assert links(None, "d") == [(*BOTH, "ip_address", 1), (*BOTH, "submitted_by", 1)]


def test_open_contracting_parties_bring_their_contacts(tmp_path):
    streets = {"Alder AG": "12 Mill Lane", "Birch Ltd": "12 MILL LN", "Cedar": None}
    parties = [
        {"id": name, "name": name, "address": {"streetAddress": street, "locality": "Ely"}}
        | {"contactPoint": {"email": f"{name[0]}@example.org", "telephone": "n/a"}}
        for name, street in streets.items()
    ]
    bids = [
        {"id": n, "tenderers": [{"id": name}], "value": {"amount": 100 + n}}
        for n, name in enumerate(streets)
    ]
    release = {"ocid": "T1", "id": "1", "parties": parties, "bids": {"details": bids}}
    (tmp_path / "bids.json").write_text(json.dumps({"releases": [release]}))
    assert links(None, tmp_path / "bids.json") == [(*BOTH, "address", 1)]


def test_the_command_and_its_errors(tmp_path):
    bids, register, out = (tmp_path / name for name in ("bids.csv", "register.xlsx", "links.csv"))
    RIVALS.to_csv(bids, index=False)
    of_two("Patron", "Ann Lee", "Ann Lee").to_excel(register, index=False)
    assert json.loads(run("links", bids, "--json").stdout)["links"] == []
    unnamed = run("links", bids, "--register", register)
    assert unnamed.exit_code == 2 and "--register-map" in unnamed.output
    given = "--register", register, "--register-map", "owner=Patron"
    (link,) = json.loads(run("links", bids, *given, "--json", "--out", out).stdout)["links"]
    assert (link["firms"], link["kind"], link["tenders"]) == (BOTH, "owner", 1)
    assert pd.read_csv(out)["firms"].tolist() == ["Alder AG | Birch Ltd"]
    assert run("links", bids, *given, "--out", register).exit_code == 2
    assert run("leads", bids, "--register", tmp_path / "none.csv").exit_code == 2


@pytest.mark.parametrize("seed", range(6))
def test_random_holdings_give_what_a_search_of_each_day_s_graph_does(seed):
    rng, firms = np.random.default_rng(seed), [f"Firm {letter}" for letter in "ABCDEFGHIJKL"]
    register = pd.DataFrame({name: rng.choice(firms, 16) for name in ("bidder", "owner")})
    register["from"] = rng.integers(2010, 2016, len(register))
    register["until"] = register["from"] + rng.integers(0, 6, len(register))
    rows = [
        (year, f"{year}-06-01", f, 100 + n)
        for year in range(2010, 2020)
        for n, f in enumerate(firms[:6])
    ]
    bids, expected = pd.DataFrame(rows, columns=["tender_id", "date", "bidder", "price"]), Counter()
    for year in range(2010, 2020):
        graph = nx.DiGraph([(firm, firm) for firm in firms])
        held = register[(register["from"] <= year) & (register["until"] >= year)]
        graph.add_edges_from(held[["bidder", "owner"]].to_numpy())
        above = {firm: nx.descendants(graph, firm) | {firm} for firm in firms}
        expected.update((a, b) for a, b in combinations(firms[:6], 2) if above[a] & above[b])
    assert links(register, bids) == sorted((*pair, "owner", n) for pair, n in expected.items())


def test_a_firm_with_very_many_rows_does_not_crowd_out_its_sister():
    rows = [("Alder AG", "North", f"Director {n}") for n in range(100)]
    rows += [
        ("Cedar", "North", ""),
        ("Birch Ltd", "South", ""),
        ("North", "Top", ""),
        ("South", "Top", ""),
    ]
    assert len(links(pd.DataFrame(rows, columns=["bidder", "owner", "director"]))) == 3
