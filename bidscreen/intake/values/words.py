"""Words in cells: statuses, yes and no, and names that name nobody."""

import functools
import re
from collections.abc import Mapping

import pandas as pd

from bidscreen.intake import vocabulary
from bidscreen.intake.values import cells, numbers

WON, LOST, CANCELLED = "won", "lost", "cancelled"
# The column of a price's footnote mark, while a table is read.
FOOTNOTE = "footnote"
# "Rejected" and "unsuccessful" are left to the user: some systems say them of every bid that lost,
# and others only of those ruled out.
_STATUSES = {
    WON: """won, winner, awarded, successful, zuschlag, retenu, retenue, attribué, aggiudicatario,
        aggiudicata, adjudicada, adjudicado, ganador, vencedor, vencedora, победитель""",
    CANCELLED: """cancelled, canceled, tender cancelled, annulled, called off, aufgehoben,
        abgebrochen, annulliert, annulé, annulée, sans suite, annullata, annullato, revocata,
        cancelado, cancelada, anulado, anulada, revogada, revogado, отменена, отменен""",
    LOST: "lost, not awarded, not selected, non retenu, non retenue",
    "valid": """valid, ok, accepted, admitted, qualified, responsive, compliant, submitted,
        received, active, pending, gültig, zugelassen, gewertet, valide, valable, recevable,
        conforme, admis, admise, valida, valido, ammessa, ammesso, admitida, admitido, aceptada,
        classificada, classificado, habilitada, habilitado, допущен, допущена, соответствует,
        accepted aoc, accepted finance, rejected aoc, rejected finance""",
    "withdrawn": """withdrawn, retracted, zurückgezogen, retiré, retirée, ritirata, ritirato,
        retirada, retirado, desistente, отозвана, отозван""",
    "disqualified": """disqualified, excluded, invalid, ineligible, non responsive, non compliant,
        not qualified, ausgeschlossen, ungültig, exclu, exclue, irrecevable, irrégulière,
        non conforme, éliminé, éliminée, esclusa, escluso, non ammessa, excluida, excluido,
        descalificada, descalificado, inadmitida, desclassificada, desclassificado, inabilitada,
        inabilitado, не допущен, не допущена, не соответствует, отклонена, rejected technical""",
}
_FLAGS = {
    True: f"1, true, t, yes, y, x, ja, j, wahr, oui, vrai, si, vero, sim, s, да, {_STATUSES[WON]}",
    False: "0, false, f, no, n, nein, falsch, non, faux, falso, não, нет, lost, not awarded",
}
_NOBODY = (
    r"(?i)^(?:0|x{2,}|tbd|unknown|unnamed|anonymous|confidential|redacted|withheld|undisclosed"
    r"|(?:not|no) (?:available|disclosed|specified|known|name)|\(?blank\)?|unbekannt|anonym"
    r"|inconnu|sconosciuto|desconocido|desconhecido|não informado|неизвестно|не указано?"
    r"|нет данных)$"
)
# What may follow the name of a figure, as in “Total of all bids (CHF, excl. VAT):”.
_QUALIFIED = (
    r"(?:[ ,.]+(?:of(?: \d+)?|all|the|in|des|der|bids?|offers?|offres|angebote|amount|prices?|value"
    r"|général|general|geral|net|netto|gross|brutto|ht|ttc|(?:ex|in)[ck]l\pL*|vat|mwst|tva"
    r"|iva|for .*|" + "|".join(map(re.escape, numbers.CURRENCIES)) + r")| ?\(.*\))*[*:. ]*$"
)
_SUMS = (
    "totals?|totale|sum|summe|zwischensumme|gesamt|gesamtsumme|gesamtbetrag|gesamtergebnis"
    "|insgesamt|somme|somma|suma|soma|итого|всего|totaal|totalt|summa|i alt|yhteensä|kokku|kopā"
    "|iš viso|razem|ogółem|łącznie|celkem|součet|súčet|összesen|ukupno|skupaj|toplam|σύνολο"
    "|разом|всього|усього|сумма|общо|укупно|jumlah|tổng cộng|合計|合计|总计|總計|합계|المجموع"
    "|الإجمالي|कुल"
)
_AVERAGES = (
    r"average|avg|mean|median|mittelwert|durchschnitt\pL*|ø|moyenne|médiane|mediana|promedio"
    "|среднее|gemiddelde?|mediaan|genomsnitt|medelvärde|gennemsnit|gjennomsnitt|keskiarvo|mediaani"
    "|keskmine|vidējais|vidurkis|średnia|průměr|priemer|medián|átlag|prosjek|prosek|povprečje"
    "|ortalama|medyan|μέσος όρος|медиана|медіана|середнє|середня|средняя|rata-rata|trung bình"
    "|平均[値值]?|中央値|中位数|평균|المتوسط|औसत"
)
TOTAL = rf"(?i)^(?:(?:grand|sub|bid)[ -]?)?(?:{_SUMS}){_QUALIFIED}"
# What a spreadsheet's subtotals put after the id of their group.
SUBTOTAL = r"(?i) (?:total|totale|subtotal|sum|summe|ergebnis|итог)$"
STATISTIC = (
    rf"(?i)^(?:{_AVERAGES}|minimum|maximum|lowest|highest|spread|difference|differenz|savings?"
    r"|(?:low|high|min\.?|max\.?|winning|floor) (?:bid|price|offer)|(?:price )?floor|vat|mwst"
    rf"|(?:standard|std\.?) ?dev(?:iation)?|(?:number|no\.?) of bid(?:der)?s){_QUALIFIED}"
)
# A firm may bear these names too, so they only mark a row whose amount is to be looked at.
AVERAGE = (
    rf"(?i)(?:^|\PL)(?:{_AVERAGES})(?:\PL|$)"
    rf"|^(?:m[eé]di[ae]|mittel|schnitt|snitt|medel){_QUALIFIED}"
)
EXTREME = rf"(?i)^(?:min|max|low|high){_QUALIFIED}"
NAMES_A_SUM = rf"(?i)(?:^|\PL)(?:sub)?(?:{_SUMS})(?:\PL|$)"
COMPUTED = rf"{NAMES_A_SUM}|{AVERAGE}|{EXTREME}"
DITTO = r"(?i)^(?:-? ?[\"”„〃]+ ?-?|ditt?o|dto\.|idem|то же)$"
ESTIMATE = (
    r"(?i)^-est-$|^(?:(?:the )?(?:eng(?:ineer)?|owner|architect|official|cost|state|agency|our|own"
    r"|buyer|client|internal|price|pre-?tender)['’]?s?['’.]? )?(?:cost )?"
    rf"(?:est\.|reserve price|cap|{'|'.join(vocabulary.names_of('reserve_price'))}){_QUALIFIED}"
).replace("d'", "d['’]")


def spelling(word: str) -> str:
    """What a word is known by. The rank -1 is not the rank 1."""
    negative = re.match(r"\s*[-−–]\d", word)
    return ("-" if negative else "") + (vocabulary.key(re.sub(r"(?<=\d)\.0+$", "", word)) or word)


@functools.cache
def _status_of() -> dict[str, str]:
    return {
        spelling(word): status for status, text in _STATUSES.items() for word in text.split(",")
    }


def statuses(text: pd.Series, stated: Mapping[str, str]) -> pd.Series:
    """One of the schema's statuses, WON, LOST or CANCELLED, and missing for an unknown word."""
    # Beside "successful", it can only mean that the bid lost.
    beside = {"unsuccessful": LOST} if cells.matches(text, "(?i)^successful$").any() else {}
    known = _status_of() | beside | {spelling(word): status for word, status in stated.items()}

    def status(word: str) -> str | None:
        key = spelling(word)
        return known.get(key, "disqualified" if key.startswith("notadmitted") else None)

    return cells.on_distinct(text, lambda all_: all_.map(status, na_action="ignore").astype("str"))


def flags(text: pd.Series) -> pd.Series:
    known = {spelling(word): flag for flag, listed in _FLAGS.items() for word in listed.split(",")}

    def flag(word: str) -> bool | None:
        return None if word.startswith("-") else known.get(spelling(re.sub(r"[.,]0+$", "", word)))

    return cells.on_distinct(
        text, lambda all_: all_.map(flag, na_action="ignore").astype("boolean")
    )


def names(column: pd.Series) -> pd.Series:
    """Bids by “unknown” are not by one firm."""

    def real(distinct: pd.Series) -> pd.Series:
        text = cells.value_text(distinct)
        # Among numbered firms, 0 is one of them.
        numbered = cells.matches(text, r"^\d+$").sum() > 1
        return text.mask(cells.matches(text, _NOBODY) & ~(numbered & (text == "0")))

    return cells.on_distinct(cells.as_text(column) if column.dtype == object else column, real)
