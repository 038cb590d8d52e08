"""A winner who may have seen the other bids."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from bidscreen.analyses.leakage import (
    LeakageResult,
    LeakageSettings,
    estimate,
    probability_for,
    sentences,
)
from bidscreen.analyses.leakage.eligibility import RULES
from bidscreen.analyses.untested import Untested
from bidscreen.bids.market import Market
from bidscreen.indicators.interface import Indicator, Screening, not_tested
from bidscreen.text import wording
from bidscreen.text.wording import Finding, Tone

# A wider interval is no reassurance.
_REASSURING_UP_TO = 0.1


class Leakage(Indicator[LeakageSettings, LeakageResult]):
    @property
    def cut_off(self) -> str:
        return f"Flagged from a probability of {self.settings.flag_from:g}"

    def rows(self, result: LeakageResult) -> pd.DataFrame:
        rows = result.tenders[["probability", "flagged", "reason", "obstacle"]]
        return rows.rename(columns={"probability": "value"})

    def of_market(self, screening: Screening[LeakageResult], selected: np.ndarray) -> Finding:
        """Only the whole dataset raises an alarm: trying filters would find one by chance."""
        result = screening.result
        if selected.all() or result.verdict == "untestable":
            return Finding(result.headline, result.detail, _tone(result))
        whole = f"{wording.WHOLE} {result.headline}"
        if not (tested := screening.tested[selected].sum()):
            none = "None of the selected tenders could be tested for leakage."
            return Finding(none, whole, "untested")
        share, low, high = result.share_among(selected)
        detail = (
            f"That is for the {wording.count(tested, 'selected tender')} tested, with "
            f"{screening.flagged[selected].sum():,} flagged. {whole}"
        )
        tone = _tone(result)
        there = set(screening.market.tenders["buyer"][selected & screening.flagged])
        buyers = [buyer for buyer in result.leaking_buyers if buyer in there]
        if low > 0 and result.verdict == "no_evidence" and not buyers:
            detail += " Of many selections, about one in forty shows such signs by chance."
            tone = "caution"
        elif low <= 0 and tone == "alert" and not buyers:
            tone = "caution"
        elif tone == "clear" and high > _REASSURING_UP_TO:
            tone = "plain"
        return Finding(sentences.headline(share, low, high, buyers), detail, tone)

    def of_tender(self, row: pd.Series) -> Finding:
        plain = super().of_tender(row)
        if plain.tone == "untested":
            return plain
        chance = wording.percent(row["value"], 0)
        return replace(plain, headline=f"{plain.headline} (probability {chance})")

    def row_of_new(
        self, one: Market, known: Callable[[], Screening[LeakageResult]] | None
    ) -> pd.Series:
        if one.lacks("submitted_at"):
            return not_tested(Untested.NO_TIMES)
        if known is None:
            return not_tested(Untested.NEEDS_DATASET)
        screening = known()
        scored = probability_for(screening.result, one, screening.market)
        if isinstance(scored, Untested):
            return not_tested(scored)
        value, reason = scored
        may_flag = screening.result.may_flag(one.tenders["buyer"]).any()
        flagged = bool(value >= self.settings.flag_from and may_flag)
        return pd.Series({"value": value, "flagged": flagged, "reason": reason})


def _tone(result: LeakageResult) -> Tone:
    if result.verdict == "untestable":
        return "untested"
    if result.verdict == "evidence" or result.leaking_buyers:
        return "alert"
    return "clear" if result.ci_high <= _REASSURING_UP_TO else "plain"


LEAKAGE = Leakage(
    name="leakage",
    label="Leakage",
    subject="leakage",
    analysis=estimate,
    settings=LeakageSettings(),
    causes={
        "habit": "The winner always bids late, with other buyers too. Its profile shows that.",
        "agent": "The winner waited for a supplier's quote or for the buyer's answer to a "
        "question.",
        "records": "The time is when the bid was registered or last amended, not when it was "
        "first sent.",
        "tariff": "Prices of earlier, similar tenders are public, which makes a narrow win easy.",
        "rules": "Bids stay encrypted until the opening. The platform's log shows who could see "
        "them.",
    },
    kind="timing",
    rules=RULES,
    score="Leakage probability",
    slow=True,
)
