"""Every tab of both pages, with results computed beforehand."""

import pytest

from bidscreen.analyses.cartels.learning import training
from bidscreen.jobs import Job
from bidscreen.store import codec
from bidscreen.store.workspace import MODELS
from bidscreen.workflows import choices, model_library
from tests.support import page_of, stored, words_on


def opened(name, dataset=None, tab=None, **query):
    app = page_of(name, dataset, **query)
    if tab:
        app.query_params["tab"] = tab
    app.run()
    return app


def page(*where, **query):
    return words_on(opened(*where, **query))


def test_each_tab_of_the_cartels_page(labelled_bids):
    dataset = stored(labelled_bids)
    expected = {
        "Look at these first": "20 flagged tenders",
        "All tenders": "Rows 1 to 12 of 400",
        "Patterns": "Agreed bids tend to vary little",
        "Statistics": "Tested tenders by year and procedure",
        "Not tested": "Every tender here was tested",
        "Method": "Against your labels",
    }
    for tab, words in expected.items():
        assert words in page("cartels", dataset, tab)


def test_the_cartels_page_honours_filters(labelled_bids):
    count = labelled_bids[labelled_bids["category"] == "Track"]["tender_id"].nunique()
    assert f"of {count} tested tenders" in page("cartels", stored(labelled_bids), category="Track")


def test_a_deleted_model_gives_way_to_the_ranking_and_says_so(labelled_bids, trained):
    dataset = stored(labelled_bids)
    MODELS.put("own", trained.document)
    choices.keep(dataset, "cartels", model="own", suspicious=0.3)
    assert "a threshold of 0.3 flagged" in page("cartels", dataset)
    assert "those of the logistic regression" in page("cartels", dataset, "Statistics")
    model_library.delete("own")
    assert "no longer available" in page("cartels", dataset)


@pytest.mark.parametrize(
    ("tab", "words"),
    [
        ("Accuracy", "On 50 random splits"),
        ("Accuracy", "0.784 for the random forest on the screens alone, and next comes 0.778"),
        ("Thresholds", "False leads in 1,000 tenders"),
        ("What matters", "What tells rigged from honest"),
        ("Simple rule", "Suspicious if the variation"),
        ("Source and terms", "CC BY-NC-ND"),
    ],
)
def test_the_bundled_card_opens_without_a_dataset(tab, words):
    assert words in page("models", tab=tab)


def test_training_without_labels_says_what_is_missing(railway):
    stored(railway.bids)
    assert "This data has no labels" in page("models", train="1")


def test_the_form_trains_in_a_job_and_replaces_nothing_unasked(labelled_bids, trained, monkeypatch):
    def at_once(job, task, *arguments):
        job.folder.mkdir(parents=True)
        codec.save((task, arguments), job.request_file)
        task, arguments = codec.load(job.request_file)
        codec.save(task(*arguments), job.result_file)

    def submit():
        app = opened("models", train="1")
        app.text_input[0].set_value("roads")
        return words_on(next(b for b in app.button if b.label == "Train").click().run())

    monkeypatch.setattr(Job, "start", at_once)
    monkeypatch.setattr(training, "train", lambda *_: training.Training(trained, "", ""))
    stored(labelled_bids, "My bids")
    submit()
    assert "My bids" in model_library.load("roads").card["source"]
    assert "already a model “roads”" in submit()
