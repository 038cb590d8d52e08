import json

import pytest

from bidscreen import access, check_tender, compare_documents, restore_backup, write_backup
from bidscreen.report import note
from bidscreen.simulate import simulate_market
from bidscreen.store import cases, datasets, offers
from bidscreen.workflows import checking
from bidscreen.workflows.cases import sending
from testbed.offers import pdf, word
from tests.documents.test_matching import FORM, METHOD
from tests.support import run, stored

PRICES = ["Alder AG=100", "Birch SA=120", "Cedar GmbH=145"]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("offers")
    (folder / "a.docx").write_bytes(word(FORM, "<b>Anna</b> Meier"))
    (folder / "b.pdf").write_bytes(pdf(METHOD, "<b>Anna</b> Meier"))
    (folder / "c.pdf").write_bytes(pdf("", scanned_pages=1))
    return folder


@pytest.fixture(scope="module")
def matched(files):
    return compare_documents({"alder ag": files / "a.docx", "Birch SA": [files / "b.pdf"]})


def test_a_match_keeps_the_light_from_green_and_is_in_the_note(matched):
    assert check_tender(PRICES, confirmed=True).light == "green"
    check = check_tender(PRICES, confirmed=True, offers=matched)
    assert check.light == "amber" and "only two offers" in check.detail
    assert "&lt;b&gt;Anna" in note.render(check) and "<b>Anna" not in note.render(check)


def test_the_command_says_that_a_scan_is_untested(files):
    given = ["--offer", f"Alder AG={files / 'a.docx'}", "--offer", f"Birch SA={files / 'c.pdf'}"]
    said = json.loads(run("check", *PRICES, "--confirm", *given, "--json").stdout)
    assert "Not tested: c.pdf" in said["detail"] and not said["offers"]["matches"]


def test_a_managers_match_reaches_the_case_and_no_name_the_log(matched, monkeypatch):
    dataset = stored(simulate_market("railway", tenders=30).bids)
    access.log_file().touch()
    with monkeypatch.context() as patch:
        patch.setattr(access, "_identify", lambda: access.User("Max", "manager", "max"))
        given = checking.TenderInput(PRICES)
        check = checking.check(given, checking.Benchmark.of(None), matched)
        assert check.light == "amber" and check.offers == matched
        number = sending.send(check, dataset, "", {})
        with pytest.raises(access.Refused):
            offers.keep(dataset, "T", "", matched)
    ((subject, entry),) = cases.get(dataset, number).held.items()
    grounds = " ".join(cases.kept_evidence(dataset, entry.id, subject).grounds)
    assert "Meier" in grounds and matched.files[0].sha256 in grounds
    offers.keep(dataset, "T", "", matched)
    assert "compared offers" in (log := access.log_file().read_text()) and "Meier" not in log


def test_a_saved_check_keeps_its_findings_through_a_backup(matched, tmp_path, monkeypatch):
    checking.save(check_tender(PRICES, tender_id="T", confirmed=True, offers=matched), "ours")
    write_backup(tmp_path / "backup.zip")
    monkeypatch.setenv("BIDSCREEN_WORKSPACE", str(tmp_path / "other"))
    restore_backup(tmp_path / "backup.zip")
    (kept,) = offers.of_tender(datasets.get("ours"), "T", "")
    assert set(kept.comparison.matches[0].firms) == {"Alder AG", "Birch SA"}
    assert b"liquidation" not in datasets.get("ours").file.read_bytes()


def test_only_a_comparison_of_the_same_offers_replaces_a_match(files, matched):
    dataset = stored(simulate_market("railway", tenders=30).bids)
    other = compare_documents({"alder ag": files / "a.docx", "Cedar": files / "c.pdf"})
    for comparison in (matched, other, matched):
        offers.keep(dataset, "T", "", comparison)
    kept = offers.of_tender(dataset, "T", "")
    assert [one.comparison for one in kept] == [matched, other]
    offers.remove(dataset, kept[0])
    assert offers.of_tender(dataset, "T", "") == kept[1:]
