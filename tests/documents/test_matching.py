import io
import json
import zipfile
from datetime import datetime, timedelta

import pytest

from bidscreen.documents import matching, reading
from bidscreen.errors import InputError
from testbed.offers import excel, pdf, word
from tests.support import INPUTS, run

OWN = {
    "Alder AG": "We will lift the old track at night and lay the new rails with our own crane.",
    "Birch": "Our crews are free from May, and the depot lies close to the site of the works.",
    "Stone Ltd": "This offer holds for ninety days and covers all of the items in the schedule.",
    "Damson": "Each weld is tested with ultrasound, and the records go to the engineer weekly.",
}
FORM = (
    "The undersigned declares that the firm has paid its taxes and social contributions, is not "
    "in liquidation, has inspected the site, accepts the conditions of contract without reserve "
    "and has not agreed its prices with any competitor. Questions go to p.huber@riverton.example "
    "or tel. 044 555 01 99."
)
METHOD = (
    "Before any possession begins our supervisor walks the whole section, marks buried cables "
    "with yellow paint, photographs every drain and briefs the gang about escape routes, after "
    "which two excavators work towards each other while a third machine loads spoil onto wagons."
)
NOON = datetime(2024, 3, 11, 12)
BUYERS = {"author": "Petra Huber", "editor": "phuber", "created": datetime(2024, 2, 1, 9, 30)}


def compare(*files, reference=()):
    named = [*zip(OWN, files, strict=False), *(("", one) for one in reference)]
    return matching.compare([(f, f"{n}.bin", io.BytesIO(d)) for n, (f, d) in enumerate(named)])


def offers(*more, write=word, **properties):
    """An offer for each of `more`, which follows the firm's own text."""
    return [
        write(f"{own}\n{text}", **{name: values[n] for name, values in properties.items()})
        for n, (own, text) in enumerate(zip(OWN.values(), more, strict=False))
    ]


def kinds(found):
    return [(match.kind, *match.firms) for match in found.matches]


@pytest.fixture
def here(monkeypatch):
    """Without a process for each file, and so in one thread: PDFium crashes in several."""
    monkeypatch.setattr("bidscreen.parallel.each", lambda work, items: list(map(work, items)))
    monkeypatch.setattr(reading, "_in_a_process", reading.content_of)


@pytest.mark.parametrize("write", [word, excel, pdf])
def test_each_kind_is_found_in_each_format(here, write):
    first = f"{METHOD}\nWe guarentee it. Call +41 44 123 45 67."
    second = f"Phone: 044/1234567. {METHOD.replace('yellow', 'red')}\nAlder AG gives a guarentee."
    times = [NOON, NOON + timedelta(minutes=3), NOON + timedelta(days=2)]
    authors = ["Anna Meier", "meier, anna", "Li Wei"]
    found = compare(*offers(first, second, "", write=write, author=authors, created=times))
    expected = ["author", "name", "contact", "passage", "mistake", "created"]
    assert kinds(found) == [(kind, "Alder AG", "Birch") for kind in expected]
    passage = found.matches[3]
    assert "yellow" in passage.sides[0].found and "red paint" in passage.sides[1].found


def test_a_last_editor_meets_an_author_in_another_format(here):
    files = word(OWN["Alder AG"], "Li Wei", "j.novak"), pdf(OWN["Birch"], "J. Novak")
    assert kinds(compare(*files)) == [("author", "Alder AG", "Birch")]


def test_the_same_file_is_one_match_even_if_all_sent_it_or_it_cannot_be_read(here):
    same = word(METHOD, "Anna Meier", created=NOON)
    assert kinds(compare(same, same, word(OWN["Birch"]))) == [("same_file", "Alder AG", "Birch")]
    assert len(compare(same, same, same).matches) == 3
    assert kinds(compare(b"%PDF-1", b"%PDF-1")) == [("same_file", "Alder AG", "Birch")]


@pytest.mark.parametrize(
    "name",
    [
        *(
            None,
            "User",
            "ADMIN",
            "user1",
            "Microsoft Office User",
            "Utilisateur de Microsoft Office",
        ),
        *("Пользователь Windows", "Użytkownik systemu Windows", "Microsoft Office-Benutzer", "HP"),
        *("Windows 用户", "Χρήστης των Windows", "Apache POI", "Canon iR-ADV C5535", "Lenovo-PC"),
        *(
            "(anonymous)",
            "Windows ユーザー",
            "Xerox WorkCentre 7845",
            "Kullanıcı",
            "PhpSpreadsheet",
        ),
    ],
)
def test_what_software_fills_in_is_no_author_and_no_time(here, name):
    assert compare(*offers("", "", author=[name, name])).finding.tone == "clear"


@pytest.mark.parametrize("name", ["Ed Canon", "Mac Van Dyke", "王伟", "Иван Петров", "pdfeiffer"])
def test_people_are_not_taken_for_software(here, name):
    assert len(compare(*offers("", "", author=[name, name])).matches) == 1


def test_a_form_that_all_filled_in_is_set_aside_though_one_was_scanned(here):
    filled = offers(FORM, FORM, FORM, **{name: [one] * 3 for name, one in BUYERS.items()})
    found = compare(*filled, pdf("", scanned_pages=1))
    assert not found.matches and not found.question
    assert any("Petra Huber" in line for line in found.set_aside)
    assert found.finding.tone == "untested" and "scan" in found.untested[0]


@pytest.mark.parametrize("others", [0, 2])
def test_a_form_that_two_filled_in_needs_the_reference(here, others):
    filled = offers(FORM, FORM, **{name: [one] * 2 for name, one in BUYERS.items()})
    files = [*filled, *offers("", "", "", "")[2 : 2 + others]]
    doubtful = compare(*files)
    assert {match.kind for match in doubtful.matches} == {"author", "contact", "passage", "created"}
    assert "were not given" in doubtful.caveat and ("only two" in doubtful.caveat) == (not others)
    assert compare(*files, reference=[word(FORM, **BUYERS)]).finding.tone == "clear"
    assert not compare(*files, reference=[pdf(FORM, "Petra Huber"), pdf(FORM, "phuber")]).matches
    assert compare(*files, reference=[b"%PDF-1"]).caveat


def test_a_copy_is_found_inside_the_buyers_form(here):
    files = offers(f"{FORM} {METHOD}", f"{FORM} {METHOD}", FORM)
    (match,) = compare(*files, reference=[pdf(FORM)]).matches
    assert match.sides[0].found.startswith("Before any")


def test_like_answers_to_a_forms_short_lines_are_no_passage(here):
    lines = [" ".join(METHOD.split()[at : at + 3]) for at in range(0, 42, 3)]
    filled = "\n".join(f"{line} Fully compliant" for line in lines)
    assert not compare(*offers(filled, filled), reference=[excel("\n".join(lines))]).matches


def test_one_author_of_all_is_never_clear_unless_it_is_the_buyer(here):
    times = [NOON + timedelta(days=n) for n in range(3)]
    files = offers("", "", "", author=["Anna Meier"] * 3, created=times)
    assert not compare(*files).matches and compare(*files).finding.tone == "caution"
    assert len(compare(*files, reference=[pdf(FORM)]).matches) == 3
    assert compare(*files, reference=[pdf(f"{FORM} Ask Anna Meier.")]).finding.tone == "clear"


@pytest.mark.parametrize(
    "text",
    [
        "Our yard is in Birch Road. Stone is laid first.",
        "We fell the birch and crush the stone.",
        "Tender 2024-000123-45 of 11.03.2024, CPV 45234116-2, total 12 345 678.90.",
        "The mobilisation of labour for the trackbed and kerbing is in the programme.",
        "Write to tenders@roads.gov.uk. We hereby declare that we accept all of the conditions.",
    ],
)
def test_what_honest_offers_share_is_no_match(here, text):
    files = offers(text, "", "", text)
    assert not compare(*files).matches


def test_a_rivals_domain_account_and_footer_are_found(here):
    iban = "CH93 0076 2011 6238 5295 7"
    first = word(f"{OWN['Alder AG']} www.alder-rail.example {iban}")
    second = word(f"{OWN['Birch']} {iban.replace(' ', '')}", footer="jo@alder-rail.example")
    assert [match.kind for match in compare(first, second).matches] == ["contact"] * 2


def test_close_times_on_a_busy_day_are_chance(here):
    times = [NOON + timedelta(minutes=minutes) for minutes in (0, 8, 100, 200)]
    found = compare(*offers("", "", "", "", created=times))
    assert not found.matches and "8 minutes apart" in found.set_aside[0]


def zipped(**members):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def test_a_bad_file_gets_its_own_message_and_the_others_are_compared():
    bad = {
        "damaged": word(METHOD)[:3000],
        "encrypted": pdf(METHOD, encrypt="secret"),
        "is empty": b"",
        "no PDF, Word or Excel": zipped(offer="text"),
        "on 2 of 3 pages": pdf(FORM, scanned_pages=2),
    }
    files = [("C", name, data) for name, data in bad.items()]
    files += [("A", "a.pdf", word(METHOD)), ("B", "b.docx", pdf(METHOD))]
    found = matching.compare([(firm, name, io.BytesIO(data)) for firm, name, data in files])
    assert kinds(found) == [("passage", "A", "B")]
    assert [one.name in one.untested for one in found.files] == [True] * 5 + [False] * 2


@pytest.mark.parametrize(
    ("limit", "most", "write", "said"),
    [
        ("MEGABYTES", 0, word, "0 MB"),
        ("UNPACKED_MEGABYTES", 0.1, word, "when unpacked"),
        ("PAGES", 0, pdf, "pages"),
        ("CHARACTERS", 100, excel, "characters"),
    ],
)
def test_a_file_past_a_limit_is_refused(here, monkeypatch, limit, most, write, said):
    monkeypatch.setattr(reading, limit, most)
    with pytest.raises(InputError, match=f"over the limit of .*{said}"):
        compare(write(METHOD), write(FORM))


def test_a_reader_that_takes_too_long_is_ended(monkeypatch):
    monkeypatch.setattr(reading, "SECONDS", 0.01)
    assert "seconds" in reading.read("A", "a", io.BytesIO(pdf(METHOD))).content.untested


@pytest.mark.parametrize("ending", ["pdf", "docx", "odt", "doc", "xls"])
def test_files_saved_by_libreoffice(ending):
    data = (INPUTS / "offers" / f"libreoffice.{ending}").read_bytes()
    content = reading.content_of(data)
    assert content.author == "Zoë Müller"
    assert reading.Document("", "", "", content).created.year > 2020
    assert content.untested if ending == "doc" else "buried cables" in content.text


def test_the_command(tmp_path, workspace):
    for name, data in zip("abc", offers(METHOD, METHOD, ""), strict=True):
        (tmp_path / f"{name}=1.docx").write_bytes(data)
    a, b, c = (tmp_path / f"{name}=1.docx" for name in "abc")
    said = json.loads(run("documents", f"A={a}", f"B={c}", f"b={b}", "--json").stdout)
    (match,) = said["matches"]
    assert (match["firms"], match["kind"]) == (["A", "B"], "passage")
    assert "buried cables" in match["matched"] and not workspace.exists()
    assert "have no match" in run("documents", f"A={a}", f"B={b}", "--reference", a).stdout
    for wrong in ([f"A={a}", f"A={b}"], [f"A={a}", "B=missing.pdf"], [a.parent, f"B={b}"]):
        assert run("documents", *wrong).exit_code == 2
