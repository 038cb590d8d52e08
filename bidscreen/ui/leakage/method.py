"""What was tested, and how the estimate is made."""

from bidscreen.analyses.leakage import descriptives
from bidscreen.analyses.leakage.result import Estimate
from bidscreen.ui import tables, text
from bidscreen.ui.leakage.explored import Explored


def tested(explored: Explored) -> None:
    market, selected = explored.view.market, explored.view.selected
    funnel(explored.default, "What became of each tender")
    text.heading("The tested tenders")
    figures = explored.remember("summary", lambda: descriptives.summary(market, explored.tested))
    columns = {
        "figure": tables.words("Figure"),
        "mean": tables.figure("Mean"),
        "median": tables.figure("Median"),
        "deviation": tables.figure("Standard deviation"),
    }
    tables.show(figures, columns, "leakage_summary", rows=20)
    text.heading(
        "By number of bids",
        f"The last row includes tenders with more than {descriptives.LARGEST_FIELD} bids. "
        "The last two columns are for the tested tenders.",
    )
    fields = explored.remember(
        "fields", lambda: descriptives.by_number_of_bids(market, selected, explored.tested)
    )
    columns = {
        "n_bids": tables.whole("Valid bids"),
        "tenders": tables.whole("Tenders"),
        "at_reserve": tables.share("Won at the reserve price"),
        "last_won": tables.share("The last bid won"),
        "chance": tables.share("By chance"),
    }
    tables.show(fields, columns, "leakage_fields")


def funnel(result: Estimate, title: str) -> None:
    text.heading(
        title,
        "In the whole dataset. Each tender is counted once, under the first line that applies.",
    )
    table = result.funnel.assign(
        reason=result.funnel["reason"].str.capitalize(),
        share=result.funnel["tenders"] / len(result.tenders),
    )
    columns = {
        "reason": tables.words("What became of them"),
        "tenders": tables.whole("Tenders"),
        "share": tables.share("Share"),
    }
    tables.show(table, columns, f"funnel_{type(result).__name__}")


def explained(explored: Explored) -> None:
    text.bullets(
        [
            "Losing bids are taken as honest, and winners as a mix of honest and leaked.",
            "Cheap firms may bid late for honest reasons. How much is learnt from the order among "
            "losers, and from wins too wide to be an undercut.",
            "Every narrow win by the later bid beyond that counts as a leak. The range allows "
            "for chance, and for honest winners being unlike the bids they are compared with.",
            "A tender's probability comes from its margin, its timing, its number of bids and "
            "the buyer's other tenders. The probabilities average to the estimated share.",
            *explored.default.notes,
        ]
    )
    text.heading("How it can mislead")
    text.bullets(
        [
            "It misses a favoured firm that wins by a wide margin, or whose bid is swapped "
            "without a new time.",
            "A cartel whose chosen winner bids last leaves the same trace, and so does a firm "
            "that learns its rivals' prices without the buyer's help.",
            "If the winner's time is that of a correction made only after close finishes, honest "
            "tenders can look leaked. Check what the time column records.",
        ]
    )
