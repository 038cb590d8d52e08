"""Every page and action, with every role and with none."""

import io

import pytest

from bidscreen import access, check_tender
from bidscreen.jobs import Job, Status
from bidscreen.simulate import simulate_market
from bidscreen.store import backup, batches, cases, contents, datasets, reviews, settings
from bidscreen.store.cases import Subject
from bidscreen.store.workspace import MODELS
from bidscreen.workflows import choices, model_library, screened_dataset, team_benchmark
from bidscreen.workflows.cases import gathering, sending
from testbed import ROOT
from tests.jobs.test_job import wait_for
from tests.support import opened, stored, tables_on, words_on

PAGES = sorted(path.stem for path in (ROOT / "pages").glob("*.py"))
ROLES = ["", "manager", "analyst", "administrator"]
REFUSAL = "Your role does not include this page."
# Said again here, so that opening a page to a role takes two changes.
FOR_MANAGERS, FOR_ADMINISTRATORS = {"check", "sent"}, {"activity"}


@pytest.fixture(scope="module")
def bids():
    return simulate_market("railway", tenders=150).bids


def test_every_page_has_a_role():
    assert set(access.PAGES) == {"start", *PAGES}


@pytest.mark.parametrize("role", ROLES)
def test_a_page_opens_for_its_roles_alone(be, role, bids, monkeypatch):
    stored(bids)
    be(role)
    # Which pages open is all that is asked, so those with data are spared their analyses.
    monkeypatch.setattr(Job, "status", lambda job: Status("running"))
    allowed = {"": set(), "manager": FOR_MANAGERS, "analyst": set(PAGES) - FOR_ADMINISTRATORS}
    for page in PAGES:
        app = opened(page, dataset="bids", tender=bids["tender_id"][0], name=bids["bidder"][0])
        admitted = page in allowed.get(role, PAGES)
        assert (REFUSAL not in words_on(app)) == admitted, page
        if not admitted:
            assert not (tables_on(app) or app.selectbox or app.get("download_button")), page


def test_an_unknown_page_or_action_is_refused_to_everybody(be, monkeypatch):
    be("administrator")
    monkeypatch.delitem(access.PAGES, "review")
    assert REFUSAL in words_on(opened("review"))
    with pytest.raises(access.Refused):
        access.require("something new")


@pytest.mark.parametrize("role", ROLES)
def test_the_store_does_only_what_the_role_allows_and_logs_it(be, role, bids, tmp_path):
    dataset = stored(bids.head(20))
    backup.save(tmp_path / "backup.zip")
    screened_dataset.in_memory(dataset)
    checked = check_tender([100, 102, 104], benchmark="paper")
    access.log_file().touch()
    actions = {
        "manager": [
            team_benchmark.current,
            lambda: sending.send(checked, dataset, "", {}),
            sending.sent_by_user,
        ],
        "analyst": [
            datasets.list_all,
            MODELS.names,
            lambda: contents.bids(dataset),
            lambda: screened_dataset.in_memory(dataset),
            lambda: choices.keep(dataset, "cartels", top_share=0.1),
            lambda: reviews.record(dataset, "T", "", "cleared", ""),
            lambda: cases.list_all(dataset),
            lambda: cases.write(dataset, 1, {"note": "Seen"}),
            lambda: settings.merge_spellings(dataset, ["A"], "B"),
            lambda: settings.split_spelling(dataset, "A"),
            lambda: stored(bids.tail(20)),
            lambda: batches.undo(dataset, 1),
            lambda: batches.redo(dataset, 1),
            lambda: datasets.rename(dataset, "other"),
        ],
        "administrator": [
            lambda: backup.write(io.BytesIO(), (dataset,)),
            lambda: backup.save(tmp_path / "second.zip"),
            lambda: backup.inspect(tmp_path / "backup.zip"),
            lambda: backup.restore(tmp_path / "backup.zip"),
            lambda: datasets.delete(dataset),
            access.logged,
        ],
    }
    MODELS.put("mine", {})
    actions["administrator"].append(lambda: model_library.delete("mine"))
    be(role)
    for least, listed in actions.items():
        for action in listed:
            if ROLES.index(role) >= ROLES.index(least):
                action()
            else:
                with pytest.raises(access.Refused):
                    action()
    be("administrator")
    events = {entry["event"] for entry in access.logged() if entry["who"].startswith(role)}
    expected = {"manager": {"opened a case"}}
    expected["analyst"] = {"opened a case", "decided", "imported", "undid", "redid", "renamed"}
    expected["administrator"] = expected["analyst"] | {"backed up", "restored", "deleted"}
    assert events == expected.get(role, set())


def test_a_job_has_the_role_of_whoever_started_it(be, bids):
    view = screened_dataset.of_dataset(stored(bids))
    one = view.indicators["cartels"]
    job, request = view.job(one.analysis, one.settings)
    be("manager")
    job.start(*request)
    assert "Your role does not" in wait_for(job, "done", "failed").text


def test_a_manager_is_measured_against_the_team_and_learns_of_no_tender(be, bids, jobs_at_once):
    stored(bids)
    own = bids[bids["tender_id"] == bids["tender_id"].value_counts().index[0]]
    pasted = "\n".join(f"{name}; {price:.2f}" for name, price in own[["bidder", "price"]].values)

    def checked(role):
        be(role)
        app = opened("check")
        app.text_area[0].input(pasted)
        app.text_input[0].input(own["tender_id"].iloc[0])
        return words_on(app.run()), app

    be("manager")
    assert "being screened" in words_on(opened("check"))
    team_benchmark.refresh(None)
    of_analysts = ["already holds this tender", "These firms before"]
    words, app = checked("analyst")
    assert all(part in words for part in of_analysts)
    assert "Save" in [button.label for button in app.button]
    words, app = checked("manager")
    assert "Benchmark:" in words and "“bids”" in words
    assert not any(part in words for part in of_analysts)
    assert "Save" not in [button.label for button in app.button]
    assert own["buyer"].iloc[0] not in words and "Estimate:" not in words
    assert not {"Dataset", "Compare with", "Case"} & {box.label for box in app.selectbox}


def test_a_sent_check_reaches_the_analysts_and_only_their_answer_comes_back(be, bids):
    dataset = stored(bids)
    view = screened_dataset.of_dataset(dataset)
    team_benchmark.refresh(None)
    gathering.add(view, Subject("firm", bids["bidder"][0]), None, "Secret inquiry")
    sending.send(check_tender([100, 102, 104], tender_id="Other's"), dataset, "", {})
    be("manager")
    app = opened("check")
    app.text_area[0].input("Alder; 100000\nBirch; 101000\nCedar; 102000").run()
    next(radio for radio in app.radio if "handwriting" in radio.label).set_value("Yes")
    next(box for box in app.text_area if box.label == "Comment").input("Same typo twice")
    for _ in range(2):
        next(button for button in app.button if button.label == "Send").click().run()
    assert "Sent for review, as case 3." in words_on(app)

    be("analyst")
    assert "not yet answered: 2 checks" in words_on(opened("review", dataset))
    assert view.findings
    app = opened("cases", case="3")
    assert "Same typo twice" in words_on(app) and "mistakes? Yes." in words_on(app)
    app.text_area[0].input("Raid planned")
    app.text_area[1].input("Do not award yet")
    next(button for button in app.button if button.label == "Save").click().run()

    be("manager")
    said = words_on(opened("sent"))
    assert "Do not award yet" in said and "sent 1 check" in said
    assert not any(secret in said for secret in ("Raid planned", "Secret inquiry", "Other"))
