"""What was screened, flagged and left out, in sentences."""

import numpy as np

from bidscreen.bids import exclusions
from bidscreen.bids.market import Market
from bidscreen.indicators import PRICES, TWO_BIDS, Screening
from bidscreen.text import wording
from bidscreen.triage.queue import Queue


def screened(queue: Queue) -> list[str]:
    dates = queue.column("date")
    counted = f"{wording.count(len(queue), 'tender')} with "
    counted += wording.count(int(queue.column("n_bids").sum()), "valid bid")
    if dates.notna().any():
        counted += f", dated {dates.min():%Y-%m-%d} to {dates.max():%Y-%m-%d}"
    scored = (screening for screening in queue.screenings if screening.indicator.score)
    return [f"{counted}.", *(_tested(queue, screening) for screening in scored)]


def _tested(queue: Queue, screening: Screening) -> str:
    subject, tested = screening.indicator.subject, queue.tested_by(screening)
    if tested.all():
        return f"All could be tested for {subject}."
    opening = f"{tested.sum():,}" if tested.any() else "None"
    obstacle, tenders = queue.commonest_obstacle(screening)
    return (
        f"{opening} could be tested for {subject}. Commonest obstacle, in "
        f"{wording.count(tenders, 'tender')}: {obstacle}."
    )


def money(market: Market, queue: Queue) -> dict[str, str]:
    """What was awarded, and how much of it could be tested, in the currency that has the most."""
    numbers, awarded = queue.numbers, market.value_of(queue.numbers)
    figures = {"Tenders": f"{len(queue):,}", "Money screened": wording.sums(awarded) or "Unknown"}
    if not awarded:
        return figures
    currency = max(awarded, key=awarded.__getitem__)
    red_flags = [queue.tested_by(one) for one in queue.screenings if not one.indicator.score]
    tested = {"red flags": np.any(red_flags, axis=0)} | {
        one.indicator.subject: queue.tested_by(one)
        for one in queue.screenings
        if one.indicator.score
    }
    two_bids = (one for one in queue.screenings if one.indicator.name == TWO_BIDS.name)
    tested[PRICES.subject] = tested[PRICES.subject] | queue.tested_by(next(two_bids))
    for subject, rows in tested.items():
        share = market.value_of(numbers[rows]).get(currency, 0) / awarded[currency]
        figures[f"Of it, tested for {subject}"] = wording.percent(share, 0)
    return figures


def flagged(queue: Queue) -> dict[str, Screening]:
    """A sentence per score and per flag that was raised, with the whole market beside it."""
    sentences = {}
    for screening in queue.screenings:
        subject, tested = screening.indicator.subject, queue.tested_by(screening).sum()
        if not (screening.indicator.score or queue.flagged_by(screening).any()):
            continue
        if not tested:
            sentences[f"None of its tenders could be tested for {subject}."] = screening
            continue
        own, usual = queue.flagged_by(screening).sum(), screening.flagged[screening.tested].mean()
        sentence = (
            f"Flagged for {subject}: {own:,} of {tested:,} tested tenders "
            f"({wording.percent(own / tested)}; the whole market {wording.percent(usual)})."
        )
        sentences[sentence] = screening
    return sentences


def left_out(market: Market, queue: Queue, unread_rows: int = 0) -> list[str]:
    reasons = market.excluded.loc[market.excluded["tender"].isin(queue.numbers), "reason"]
    counts = exclusions.in_words(reasons).value_counts()
    lines = [f"{wording.count(n, 'bid')}: {why}." for why, n in counts.items()]
    if unread_rows:
        lines.append(f"{wording.count(unread_rows, 'row')} of the files held no readable bid.")
    return lines or ["Nothing: every bid counts."]
