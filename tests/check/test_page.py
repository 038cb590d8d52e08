from datetime import datetime

import pandas as pd

from bidscreen.report import documents
from bidscreen.simulate import simulate_market
from bidscreen.store import contents
from bidscreen.workflows import screened_dataset
from bidscreen.workflows.checking import check_tender, save
from tests.support import INPUTS, opened, stored, words_on


def checked(bids, dataset="", **details):
    app = opened("check", **({"dataset": dataset} if dataset else {}))
    app.text_area(key="check_bids").set_value(bids)
    for box in app.text_input:
        box.set_value(details.get(box.label.split()[0].lower(), ""))
    return app.run()


def press(app, label):
    return next(button for button in app.button if button.label == label).click().run()


def test_an_open_decimal_mark_is_asked_and_the_answer_is_not_carried_over(workspace):
    app = checked("1.200\n1.210\n1190")
    assert "can be read in two ways" in words_on(app) and "Benchmark:" not in words_on(app)
    assert "Red: the bids are suspicious" in words_on(app.radio[-1].set_value("comma").run())
    assert "can be read in two ways" in words_on(app.text_area[0].set_value("2.200\n990\n1").run())
    assert not workspace.exists()


def test_a_queried_price_stays_amber_until_it_is_confirmed():
    app = checked("100\n102\n1040")
    assert "Amber: a price may be mistyped" in words_on(app)
    assert "Green" in words_on(app.checkbox[0].check().run())
    assert "Amber" in words_on(app.text_area[0].set_value("100\n102\n10400").run())


def row(app, number):
    return next(radio for radio in app.radio if radio.label == f"Row {number} is")


def test_one_click_makes_a_row_a_bid_the_estimate_or_nothing():
    app = checked((INPUTS / "pasted" / "estimate_by_firm.txt").read_text())
    assert "Amber" in words_on(app) and "Without “Estimate by Damson Ltd”" in words_on(app)
    said = words_on(row(app, 4).set_value("estimate").run())
    assert "Red:" in said and "Estimate: 520,000" in said and not app.checkbox
    said = words_on(row(app, 4).set_value("nothing").run())
    assert "Red:" in said and "Estimate: " not in said
    assert "Amber" in words_on(row(app, 4).set_value("bid").run())
    assert "Green" in words_on(app.checkbox[0].check().run())
    assert "Amber" in words_on(row(app, 1).set_value("nothing").run())

    app.text_area[0].set_value("Alder;100\nBirch;102\nBudget;104").run()
    assert [row(app, n).value for n in (1, 2, 3)] == ["bid", "bid", "estimate"]
    said = words_on(row(app, 3).set_value("bid").run())
    assert "Red:" in said and "Estimate: " not in said and "serves as" not in said


def test_the_last_tenders_details_are_never_applied_unseen():
    first, second = "A;100\nB;115\nC;130\nD;150", "E;200\nF;230\nG;260\nH;300"
    app = checked(first, tender="OLD", your="120")
    assert "Tender: OLD · Estimate: 120.00" in words_on(app)
    assert "Tender: OLD" in words_on(app.text_area[0].set_value(f"{first}\nE;170").run())

    said = words_on(app.text_area[0].set_value(second).run())
    assert "earlier tender&#x27;s details" in said and "Benchmark:" not in said
    assert "Save" not in [button.label for button in app.button]
    assert "Tender: OLD" in words_on(press(app, "Yes, keep them"))

    app.text_area[0].set_value(f"{first}\nBudget;125").run()
    said = words_on(press(app, "No, clear them"))
    assert "Green" in said and "Estimate: 125.00" in said and "OLD" not in said

    app.text_input(key="check_tender_id").set_value("NEXT").run()
    assert "Do these bids look agreed?" in words_on(press(app, "New check"))
    assert not any(box.value for box in [*app.text_input, *app.text_area])


def test_an_open_sample_is_the_benchmark_and_a_late_close_finish_is_named_beside_the_light():
    stored(simulate_market(tenders=600, leak_share=0.2).bids, "sample", simulated=True)
    app = checked(
        "A;100000;2024-03-13 11:57\nB;100100;2024-03-12 09:00\nC;131000;2024-03-11 10:00", "sample"
    )
    app.datetime_input[0].set_value(datetime(2024, 3, 13, 12)).run()
    for benchmark, named in ((1, "tenders of “sample” (simulated)"), (0, "Swiss")):
        said = words_on(app)
        assert named in said and app.selectbox[0].index == benchmark
        assert "Leakage: " in said and "takes a dataset" not in said and "File the note" not in said
        (light,) = [one.proto.body for one in app.get("html") if "bs-answer" in one.proto.body[:30]]
        assert "3 minutes before the deadline" in light and "only 0.1%" in light
        app.selectbox[0].select_index(0).run()


def test_a_stored_tender_is_replaced_only_on_a_second_click():
    dataset = stored(pd.DataFrame({"tender_id": "T", "bidder": [*"ABC"], "price": [10, 20, 30]}))
    app = press(checked("A;10\nB;20\nC;25", tender="T"), "Save")
    assert "already holds this tender, with differences" in words_on(app)
    assert contents.bids(dataset)["price"].max() == 30
    assert "1 bid changed" in words_on(press(app, "Replace the stored tender"))
    assert contents.bids(dataset)["price"].max() == 25


def test_the_page_asks_what_is_bought():
    app = checked("100\n102\n104")
    assert app.radio[0].label == "What is being bought?" and "Red:" in words_on(app)
    said = words_on(app.radio[0].set_value("goods").run())
    assert "Amber: the bids are close" in said and "this tender is for goods" in said


def test_a_tender_is_saved_to_the_open_dataset_and_keeps_what_its_check_said():
    bids = simulate_market("railway", tenders=120).bids
    stored(bids, "large")
    small = stored(bids.head(60), "small")
    app = opened("check", dataset="small")
    app.selectbox(key=f"check_benchmark_{small.id}").select_index(0)
    app.text_area(key="check_bids").set_value("A;100\nB;104\nC;108")
    app.text_input(key="check_tender_id").set_value("NEW").run()
    assert "“small”: 1 new tender" in words_on(press(app, "Save"))
    assert "Already saved" in words_on(press(app, "Save"))

    save(check_tender("A;100\nB;104\nC;108", tender_id="NEW", benchmark="large"), "small")
    view = screened_dataset.of_dataset(small)
    report = documents.on_tender(view, view.market.number_of("NEW"))
    for shown in (words_on(opened("tender", small, dataset="small", tender="NEW")), report):
        assert "Red: the bids are suspicious" in shown and "rule for Swiss construction" in shown
        assert shown.count("Checked on") == 2
        assert "the 120 tenders of “large”" in shown and "not those that were" not in shown


def test_the_open_dataset_is_offered_for_saving_though_another_is_the_benchmark():
    bids = simulate_market("railway", tenders=120).bids
    large, small = stored(bids, "large"), stored(bids.head(60), "small")
    assert screened_dataset.of_dataset(large).cartels
    app = checked("100\n104\n108", "small", tender="NEW")
    assert "tenders of “large”" in words_on(app)
    assert app.selectbox(key=f"check_save_to_{small.id}").value == "small"
