"""A manager's check: its light, what it gives away, and its way to the analysts and back."""

import pytest

from bidscreen import access
from bidscreen.simulate import simulate_market
from bidscreen.store import cases, datasets
from bidscreen.workflows import team_benchmark
from bidscreen.workflows.cases import sending
from tests.support import opened, screened_ahead, stored, words_on

WIDE = [100_000, 111_000, 119_000, 134_000]


@pytest.fixture(scope="module")
def made():
    return simulate_market("railway", tenders=400, ring_tenders=30)


def checked(firms, prices=WIDE, app=None):
    app = app or opened("check")
    return app.text_area[0].input("\n".join(map("{}; {}".format, firms, prices))).run()


def send(app, comment):
    next(box for box in app.text_area if box.label == "Comment").input(comment)
    return words_on(next(one for one in app.button if one.label == "Send").click().run())


def test_a_manager_gets_an_analysts_light_and_nothing_more_about_the_firms(be, made, jobs_at_once):
    dataset = screened_ahead(stored(made.bids))
    team_benchmark.refresh(None)
    access.log_file().touch()
    ring, strangers = list(made.ring), sorted(set(made.bids["bidder"]) - set(made.ring))
    tight = [100_000, 100_700, 100_800, 100_900]
    tenders = [(ring, WIDE), (strangers[:4], WIDE), ([ring[0], *strangers[5:8]], WIDE)]
    tenders += [(ring, tight), (strangers[:4], tight)]

    def seen(role):
        be(role)
        app = opened("check")
        for firms, prices in tenders:
            words = words_on(checked(firms, prices, app))
            for place, firm in enumerate(firms):
                words = words.replace(firm, f"Firm {place}")
            yield words[words.index("bs-lights") :]

    by_analyst, by_manager = list(seen("analyst")), list(seen("manager"))
    lights = ["amber", "green", "green", "amber", "amber"]
    for pages in (by_analyst, by_manager):
        assert all(
            f"bs-lamp bs-lamp-{light}" in page for light, page in zip(lights, pages, strict=True)
        )
    assert by_manager[1] == by_manager[2] and by_manager[3] == by_manager[4]
    assert by_analyst[1] != by_analyst[2]
    assert "Send it for review" in by_manager[0] and "unusually" not in by_manager[0]

    app = checked(ring)
    assert "as case 1" in send(app, "")
    assert "needs a review" in words_on(opened("sent")) and "together" not in words_on(
        opened("sent")
    )
    be("administrator")
    assert "unusually together before" in words_on(opened("cases", dataset, case="1"))
    logged = [
        e["subject"]
        for e in access.logged()
        if (e["who"][:7], e["event"]) == ("manager", "checked")
    ]
    assert len(logged) == 6
    assert logged[0] == "No number: 4 bids, amber, against the 400 tenders of “bids” (simulated)"


def test_a_sent_check_survives_a_correction_another_dataset_and_a_new_name(be, made, jobs_at_once):
    # As on the manual's trial server.
    dataset = screened_ahead(stored(made.bids.head(100), "trial", simulated=True))
    team_benchmark.refresh("trial")
    be("manager")
    app = checked("ABCD")
    assert "as case 1" in send(app, "Same tpyo") and "as case 1" in send(app, "Same typo")
    assert "as case 1" not in words_on(checked("EFGH", app=app))

    be("analyst")
    said = words_on(opened("cases", dataset, case="1"))
    assert "writes: Same typo" in said and "Earlier, manager@example.org writes: Same tpyo" in said
    cases.write(dataset, 1, {"answer": "Award it"})
    assert not sending.waiting(dataset)
    be("manager")
    assert "as case 1" in send(checked("ABCD"), "And the same stamp")
    assert "waits for an answer" in words_on(opened("sent"))
    assert "as case 2" in send(checked("ABCD", [1000, 1200, 1400, 1700]), "")

    be("analyst")
    assert len(sending.waiting(dataset)) == 2
    cases.write(dataset, 2, {"status": "cleared"})
    assert len(sending.waiting(dataset)) == 1
    datasets.rename(dataset, "renamed")
    team_benchmark.refresh("trial")
    assert team_benchmark.current().view.name == "renamed"
    stored(made.bids.tail(100), "second")
    team_benchmark.refresh(None)
    assert team_benchmark.current().view.name == "second"

    be("manager")
    said = words_on(opened("sent"))
    assert "sent 2 checks" in said and "Award it" in said and "have closed it" in said
