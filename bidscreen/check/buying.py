"""Whether a tender is for construction, the only trade that the Swiss rule was made for."""

import re

from bidscreen.bids.market import Market
from bidscreen.text import languages

CHOICES = {"construction": "Construction", "goods": "Goods", "services": "Services"}

# These win over the next: road salt and building cleaning are no construction.
_BOUGHT_FOR_IT = re.compile(
    r"\b(?:non|goods|suppl|material|equipment|salt|cleaning|software|insurance|design|consult"
    r"|fournitur|fornitur|suministr|товар|поставк)|lieferung|reinigung"
)
_CONSTRUCTION = re.compile(
    r"construc|bau|works?\b(?<!network)(?<!networks)(?<!framework)|\b(?:build|civil|road|highway"
    r"|street|bridge|tunnel|rail|track|pav|asphalt|resurfac|concret|roof|masonr|excavat|demoli"
    r"|renovat|refurbish|sewer|drain|infrastructur|strasse|belag|sanierung|travaux|voirie|batiment"
    r"|lavori|costruz|edil|obras?\b|строит|работ|ремонт)"
)
_SAYS_NOTHING = re.compile(r"\b(?:category|type|class|group|cpv|other|general|misc\w*|unknown)\b")
# In the EU's Common Procurement Vocabulary, division 45 is construction work.
_CPV = re.compile(r"\b(\d\d)\d{6}\b")


def outside_construction(one: Market, bought: str | None) -> str:
    """Why a rule for construction does not hold here, if so. What the user says comes first."""
    if bought == "construction" or (not bought and category_is_construction(one) is not False):
        return ""
    category = one.tenders["category"][0]
    what = f"this tender is for {bought}" if bought else f"“{category}” does not read as such"
    return (
        f"The rule was made for construction, and {what}. In other trades honest prices often "
        "lie closer, and agreed ones may lie further apart."
    )


def category_is_construction(one: Market) -> bool | None:
    """None where there is no category, or it is only a code such as “Type 3”."""
    category = one.tenders["category"][0]
    words = languages.plain(category) if isinstance(category, str) else ""
    if code := _CPV.search(words):
        return code[1] == "45"
    if not re.search(r"[^\W\d]{3}|\bit\b", _SAYS_NOTHING.sub("", words)):
        return None
    return bool(_CONSTRUCTION.search(words)) and not _BOUGHT_FOR_IT.search(words)
