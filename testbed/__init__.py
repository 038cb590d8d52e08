"""What the tests, benchmarks and scripts share: markets with known truth, a browser and servers."""

import html
import re
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def words_of(markup):
    bare = re.sub(r"<(script|style).*?</\1>|<[^>]+>", " ", markup, flags=re.S)
    return " ".join(html.unescape(bare).split())
