"""Bids that look agreed, by the market's own ranking or by a model of known cartels."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from bidscreen.analyses.cartels import CartelResult, CartelSettings, score_new, screen
from bidscreen.analyses.cartels.descriptors import RULES
from bidscreen.analyses.untested import Untested
from bidscreen.bids.market import Market
from bidscreen.indicators.interface import Indicator, Screening, not_tested
from bidscreen.text import wording
from bidscreen.text.wording import Finding, Tone

_VERDICTS = {
    "not_flagged": "not flagged",
    "unusual": "unusual for this market",
    "suspicious": "suspicious",
    "very_suspicious": "very suspicious",
}


class Prices(Indicator[CartelSettings, CartelResult]):
    """Its rows also have a `verdict`."""

    @property
    def cut_off(self) -> str:
        chosen = self.settings
        if chosen.model is None:
            return f"The {chosen.top_share * 100:g}% of tenders whose prices look most coordinated"
        lights = f"{chosen.suspicious:g} and {chosen.very_suspicious:g}"
        return f"Model “{chosen.model.name}”, thresholds {lights}"

    def rows(self, result: CartelResult) -> pd.DataFrame:
        rows = result.tenders[["score", "flagged", "reason", "verdict", "obstacle"]]
        return rows.rename(columns={"score": "value"})

    def of_market(self, screening: Screening[CartelResult], selected: np.ndarray) -> Finding:
        """The top of a ranking is no alarm, since every market has one."""
        result = screening.result
        tone: Tone = "alert" if self.settings.model and not result.unlike else "plain"
        if not screening.tested[selected].any():
            tone = "untested"
        elif not (screening.flagged[selected].any() or result.unlike):
            tone = "clear"
        return Finding(result.headline_among(selected), result.detail_among(selected), tone)

    def of_tender(self, row: pd.Series) -> Finding:
        plain = super().of_tender(row)
        if plain.tone == "untested":
            return plain
        score = f"It looks more coordinated than {wording.roughly(row['value'])} of the others."
        if model := self.settings.model:
            score = f"Probability under “{model.name}”: {wording.percent(row['value'])}."
        headline = f"{self.label}: {_VERDICTS[row['verdict']]}"
        return Finding(headline, f"{row['reason']}\n{score}", plain.tone)

    def row_of_new(
        self, one: Market, known: Callable[[], Screening[CartelResult]] | None
    ) -> pd.Series:
        if known is None:
            return not_tested(Untested.NEEDS_DATASET, verdict="untestable")
        screening = known()
        scored = score_new(screening.result, one, screening.market)
        flagged = scored.verdict not in ("not_flagged", "untestable")
        told = {"reason": scored.reason, "verdict": scored.verdict, "obstacle": scored.obstacle}
        return pd.Series({"value": scored.score, "flagged": flagged} | told)


PRICES = Prices(
    name="cartels",
    label="Cartel prices",
    subject="cartel prices",
    analysis=screen,
    settings=CartelSettings(),
    causes={
        "niche": "The work is standard and its inputs have list prices, so honest costs are alike.",
        "tariff": "The buyer published its estimate or a price floor, and bids gathered around it.",
        "agent": "The bidders use the same supplier, subcontractor or costing software.",
        "unequal_costs": "Some bidders were fully booked, and bid high only to stay on the "
        "invitation list.",
        "open_group": "The bidders belong to one group and said so.",
        "costs": "Costs rose ahead of the estimates.",
        "records": "The buyer entered the best bid as its estimate, or a joint bid row by row.",
    },
    kind="prices",
    rules=RULES,
    score="Likeness to a cartel",
    slow=True,
)
