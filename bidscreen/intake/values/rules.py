"""Award rules, as a file words them or as the user states them."""

import re
from collections.abc import Mapping

import pandas as pd

from bidscreen.bids.schema import AWARD_RULES
from bidscreen.intake import vocabulary
from bidscreen.intake.values import cells

# The first that fits counts: “lowest price and quality” is scored.
_WORDS = {
    "scored": r"scor|qualit|calidad|\bmeat\b|advantageous|best value|\brated|qcbs|wirtschaftlichst"
    r"|vorteilhaftest|avantageuse|mieux disant|vantaggios|oepv|ventajosa|vantajosa|tecnica"
    r"|pluralidad|multipl|mehrere|качеств|балл|weighted",
    "auction": r"^(?:(?:open|reverse|electronic|e) )*auction$",
    "lowest": r"lowest|(?:price|cost) only|^price$|^preis$|^prix$|^prezzo$|^precio$|^цена$"
    r"|niedrigst|billigst|tiefst|plus bas|moins disant|minor prezzo|piu basso|ribasso|menor pre"
    r"|mas bajo|mais baixo|maior desconto|highest(?: \w+)? discount|наименьш|минимальн",
    "highest": r"highest(?: (?:offered )?price| bid| offers?\b|$)|hochstgebot|hochster preis"
    r"|meistbiet|plus offrant|rialzo|piu alto|mayor precio|mas alto"
    r"|maior (?:lance|oferta|preco)|наибольш\w+ цен",
}


def of_words(text: pd.Series, stated: Mapping[str, str]) -> pd.Series:
    """One of the AWARD_RULES, and missing for an unknown word."""
    known = {rule: rule for rule in AWARD_RULES}
    known |= {vocabulary.words(word): rule for word, rule in stated.items()}

    def rule(word: str) -> str | None:
        plain = vocabulary.words(word)
        fitting = (rule for rule, pattern in _WORDS.items() if re.search(pattern, plain))
        return known.get(plain) or next(fitting, None)

    return cells.on_distinct(text, lambda all_: all_.map(rule, na_action="ignore").astype("str"))
