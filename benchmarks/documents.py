"""False and found matches among made-up offers: python -m benchmarks.documents [TENDERS] [SEED]

An offer's own text is 1,500 words of one module's docstrings in the standard library or of one
installed package: technical English by different authors. The rest is made here.
"""

import hashlib
import random
import re
import sys
import sysconfig
from collections import Counter
from datetime import datetime, timedelta
from pathlib import Path

from bidscreen.documents import KINDS, matching, reading
from testbed import offers

FIRMS = [
    "Alder AG",
    "Birch",
    "Stone Ltd",
    "North Rail GmbH",
    "Delta",
    "General Works Inc",
    "Kövesi",
]
PEOPLE = ["Anna Meier", "j.novak", "Li Wei", "Omar Haddad", "Rossi, Pia", "tkowalski", "Eva Berg"]
DEFAULTS = [None, "User", "Admin", "Microsoft Office User", "Usuario de Windows", "Пользователь"]
WORDS = 1500


def prose():
    """The sentences of each author."""
    found = []
    for root in {Path(sysconfig.get_path(name)) for name in ("stdlib", "purelib")}:
        for package in sorted(root.iterdir()):
            files = sorted(package.rglob("*.py"))[:150] or [package] * (package.suffix == ".py")
            text = " ".join(" ".join(_docstrings(one)) for one in files if "vendor" not in str(one))
            pattern = r"(?<=\. )[A-Z][A-Za-z ,()'-]{30,300}\."
            sentences = list(dict.fromkeys(re.findall(pattern, " ".join(text.split()))))
            if len(" ".join(sentences).split()) > WORDS:
                found.append(sentences)
    return sorted(found)


def _docstrings(file):
    return re.findall(r'"""(.*?)"""', file.read_text("utf-8", "replace"), re.S)


def some(rng, sentences, words):
    start = rng.randrange(len(sentences))
    return " ".join(" ".join(sentences[start:] + sentences[:start]).split()[:words])


def tender(rng, authors, form_by):
    """Each firm has a letter, and some the buyer's form too. All write in the last three days."""
    buyer, *own = rng.sample(authors, 1 + rng.randint(3, 6))
    form = {"text": f"{some(rng, buyer, 400)}\nAsk tenders@riverton.example, tel. 044 555 01 99."}
    form |= {"author": "Petra Huber", "created": datetime(2024, 2, 1, 9, 30), "write": offers.word}
    firms, people = rng.sample(FIRMS, len(own)), rng.sample(PEOPLE, len(own))
    files = [{**form, "firm": ""}]
    for n, (firm, person, sentences) in enumerate(zip(firms, people, own, strict=True)):
        domain = re.sub(r"\W", "", firm.split()[0].lower())
        head = f"{firm}, info@{domain}.example, +41 44 {rng.randint(200, 999)} 1{n} 3{n}"
        at = datetime(2024, 3, rng.randint(11, 13), 8) + timedelta(seconds=rng.randrange(9 * 3600))
        write = rng.choice([offers.word, offers.pdf, offers.excel])
        author = rng.choice([person, rng.choice(DEFAULTS)])
        text = f"{head}\n{some(rng, sentences, WORDS)}".replace(". ", ".\n")
        files.append({"firm": firm, "text": text, "author": author, "created": at, "write": write})
        if n < form_by:
            filled = form["text"].replace(". ", f". {rng.choice(['Yes', 'Agreed', firm])}\n")
            files.append({**form, "firm": firm, "text": f"{filled} {n}", "editor": author})
    return files


def plant(rng, files, kind):
    first, second, *_ = (one for one in files if one["firm"] and one["author"] != "Petra Huber")
    words = first["text"].split()
    if kind == "same_file":
        first["data"] = second["data"] = offers.word(first["text"])
    elif kind == "author":
        first["author"], second["author"] = (
            "Hans Keller",
            rng.choice(["Keller, Hans", "hans.keller"]),
        )
    elif kind == "created":
        second["created"] = first["created"] + timedelta(seconds=rng.randrange(300))
    elif kind == "name":
        second["text"] += f"\nThe staff of {first['firm']} will be on site."
    elif kind == "contact":
        phone = re.search(r"\+41 (.*)", first["text"])[1]
        second["text"] += f"\nPhone: 0{phone.replace(' ', '')}"
    elif kind == "passage":
        copied = ["indeed" if rng.random() < 0.05 else word for word in words[300:360]]
        second["text"] += f"\n{' '.join(copied)}"
    else:
        word = rng.choice([one for one in words if len(one) > 7 and one.isalpha()]).lower()
        at = rng.randrange(1, len(word) - 1)
        start, rest = word[:at], word[at:]
        swapped = start + rest[1] + rest[0] + rest[2:] if rest[0] != rest[1] else start + rest[1:]
        slip = rng.choice([start + rest[1:], start + rest[0] + rest, swapped])
        first["text"] += f"\nWe note the {slip} here."
        second["text"] += f"\nAny {slip} is included."
    return {first["firm"], second["firm"]}


def compared(files):
    documents = []
    for number, one in enumerate(files):
        made = {name: one.get(name) for name in ("text", "author", "editor", "created")}
        data = one.get("data") or one["write"](**made)
        digest = hashlib.sha256(data).hexdigest()
        content = reading.content_of(data)
        documents.append(reading.Document(one["firm"], f"file {number}", digest, content))
    return matching.of_documents(documents)


def main(tenders=200, seed=3):
    rng, authors = random.Random(seed), prose()
    print(f"{len(authors)} authors, {tenders} tenders a row\n")
    print("| Honest tenders | Any match |", " | ".join(f"`{kind}`" for kind in KINDS), "|")
    for label, form_by, reference in [
        ("All fill in the form, which is given", 9, True),
        ("All fill it in, and it is not given", 9, False),
        ("Two fill it in, and it is given", 2, True),
        ("Two fill it in, and it is not given", 2, False),
    ]:
        seen = Counter()
        for _ in range(tenders):
            matches = compared(tender(rng, authors, form_by)[0 if reference else 1 :]).matches
            seen.update({match.kind for match in matches} | ({"any"} if matches else set()))
        print(f"| {label} |", " | ".join(f"{seen[k] / tenders:.1%}" for k in ["any", *KINDS]), "|")
    print("\n| Planted | Found |")
    for kind in KINDS:
        found = 0
        for _ in range(tenders):
            pair = plant(rng, files := tender(rng, authors, 2), kind)
            found += any((m.kind, set(m.firms)) == (kind, pair) for m in compared(files).matches)
        print(f"| `{kind}` | {found / tenders:.1%} |")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
