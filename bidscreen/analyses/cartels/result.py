"""What a cartel screening takes and gives."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from bidscreen.analyses.cartels import ranking
from bidscreen.analyses.cartels.learning.model import Model
from bidscreen.errors import InputError
from bidscreen.text import wording

VERDICTS = {
    "very_suspicious": "Very suspicious",
    "suspicious": "Suspicious",
    "unusual": "Unusual",
    "not_flagged": "Not flagged",
    "untestable": "Not tested",
}
FLAGS = ("very_suspicious", "suspicious", "unusual")
# A rate measured on fewer is too rough to multiply by a whole market.
_FEWEST_FALSE_ALARMS = 5


@dataclass(frozen=True)
class CartelSettings:
    """Without a model, the `top_share` of the market is unusual. With one, the lights apply."""

    model: Model | None = None
    top_share: float = 0.05
    suspicious: float = 0.5
    very_suspicious: float = 0.7

    def __post_init__(self) -> None:
        if not 0 < self.top_share <= 0.5:
            raise InputError("The share marked as unusual must be above 0 and at most 0.5.")
        if not 0 < self.suspicious <= self.very_suspicious <= 1:
            raise InputError(
                "The thresholds must lie between 0 and 1, with “very suspicious” not below "
                "“suspicious”."
            )


@dataclass(frozen=True)
class Scored:
    """One tender's outcome. Where it is untestable, `score` is NaN and `obstacle` says why."""

    score: float
    verdict: str
    reason: str
    obstacle: str


@dataclass(frozen=True, eq=False)
class CartelResult:
    """tenders: a row per tender of the market, with `tender_id`, `lot`, `n_bids`, the screens,
        `score`, `verdict`, `reason`, `obstacle` and `flagged`. The score is a model's
        probability, or else the share of the market that ranks lower.
    evidence: what the scores were made from, indexed by the numbers of the testable tenders.
    unlike: how the market differs from the one that the model was fitted on.
    notes: how the tenders were taken to be run.
    """

    settings: CartelSettings
    tenders: pd.DataFrame
    evidence: pd.DataFrame
    unlike: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def verdict(self) -> str:
        """The gravest of any tender."""
        return next((name for name, count in self.counts().items() if count), "untestable")

    @property
    def headline(self) -> str:
        return self.headline_among(None)

    @property
    def detail(self) -> str:
        return self.detail_among(None)

    def counts(self, selected: np.ndarray | None = None) -> dict[str, int]:
        found = self._column("verdict", selected).value_counts()
        return {name: int(found.get(name, 0)) for name in VERDICTS}

    def headline_among(self, selected: np.ndarray | None) -> str:
        flagged, tested = self._flagged_and_tested(selected)
        if not tested:
            return "No tender could be screened for cartels."
        some = f"{flagged:,}" if flagged else "None"
        among = f"{some} of {wording.count(tested, 'tested tender')}"
        if (model := self.settings.model) is None:
            have = "have" if flagged > 1 else "has"
            return f"{among} {have} bids that are unusual for this market."
        if self.unlike:
            return (
                f"The model “{model.name}” is not made for this market. It flags {among.lower()}."
            )
        very = self.counts(selected)["very_suspicious"]
        gravest = f", {very:,} of them very suspicious" if very else ""
        are = "are" if flagged > 1 else "is"
        return f"{among} {are} suspicious under the model “{model.name}”{gravest}."

    def detail_among(self, selected: np.ndarray | None) -> str:
        flagged, tested = self._flagged_and_tested(selected)
        if not tested:
            return " ".join(self.untested_sentences(selected)) or "There are no tenders."
        if self.settings.model is None:
            about = self._about_ranking(selected)
        elif self.unlike:
            about = (
                f"These tenders are unlike the model's own: {'; '.join(self.unlike)}. Its "
                "probabilities and error rates do not hold here. Use the market's own ranking."
            )
        else:
            about = self._about_errors(self.settings.model, flagged, selected)
        if untested := self.counts(selected)["untestable"]:
            about += f" {wording.count(untested, 'other tender')} could not be tested."
        return about

    def untested(self, selected: np.ndarray | None = None) -> pd.DataFrame:
        """How many `tenders` have no score for each `reason`."""
        missing = self.tenders["score"].isna().to_numpy()
        reasons = self._column("reason", missing if selected is None else missing & selected)
        return reasons.value_counts().rename("tenders").reset_index()

    def untested_sentences(self, selected: np.ndarray | None = None) -> list[str]:
        return [
            f"{wording.count(tenders, 'tender')}: {reason[0].lower()}{reason[1:]}"
            for reason, tenders in self.untested(selected).to_numpy()
        ]

    def false_leads(self, selected: np.ndarray | None = None) -> int | None:
        """How many of the flagged to expect honest. None where no measured error rates apply."""
        if self.settings.model is None or self.unlike:
            return None
        flagged, tested = self._flagged_and_tested(selected)
        false_alarms, hits = self.settings.model.rates_at(self.settings.suspicious)
        _, honest_in_tests = self.settings.model.fitted_on
        if hits <= false_alarms or false_alarms * honest_in_tests < _FEWEST_FALSE_ALARMS:
            return None
        # The number of honest tenders under which these rates give the flags that were seen.
        honest = np.clip((hits * tested - flagged) / (hits - false_alarms), 0, tested)
        return min(round(false_alarms * honest), flagged)

    def _about_ranking(self, selected: np.ndarray | None) -> str:
        if len(self.evidence) < ranking.FEWEST_TENDERS:
            return "The market is too small to rank, but identical bids are unusual anywhere."
        about = (
            f"The top {self.settings.top_share * 100:g}% of the market's own ranking is always "
            "marked, even in an honest market. It says where to look first, not how many are "
            "rigged."
        )
        identical = (self._column("cv", selected) == 0) & self._column("flagged", selected)
        if identical.any():
            about += f" The count includes {identical.sum():,} in which all bids are identical."
        if identical.any() and ranking.identical_are_common(self.evidence):
            about += " That is common here, so ask first whether prices have a floor or a tariff."
        return about

    def _about_errors(self, model: Model, flagged: int, selected: np.ndarray | None) -> str:
        threshold = self.settings.suspicious
        false_alarms, hits = (wording.roughly(rate) for rate in model.rates_at(threshold))
        sentences = [
            f"In its tests, a threshold of {threshold:g} flagged {hits} of rigged and "
            f"{false_alarms} of honest tenders."
        ]
        if flagged and (leads := self.false_leads(selected)) is not None:
            expected = wording.count(leads, "false lead")
            sentences.append(
                f"If that holds here, expect about {expected} among those flagged."
                if leads < flagged
                else "Honest tenders alone would give this many flags, so all may be false leads."
            )
        if scope := model.card.get("scope"):
            sentences.append(scope)
        return " ".join(sentences)

    def _flagged_and_tested(self, selected: np.ndarray | None) -> tuple[int, int]:
        flagged, score = self._column("flagged", selected), self._column("score", selected)
        return int(flagged.sum()), int(score.count())

    def _column(self, name: str, selected: np.ndarray | None) -> pd.Series:
        return self.tenders[name] if selected is None else self.tenders[name][selected]
