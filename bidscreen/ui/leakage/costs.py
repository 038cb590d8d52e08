"""What leakage costs."""

from functools import partial

from bidscreen.analyses.leakage import cost, sentences
from bidscreen.ui import kept, tables, text
from bidscreen.ui.leakage import LeakageView, with_chosen_method


def show(leaks: LeakageView) -> None:
    if leaks.default.verdict != "evidence":
        text.answer("With no evidence of leakage in the market as a whole, no cost is put on it.")
    elif found := _assessed(leaks):
        for row in found.by_comparison.itertuples():
            text.answer(*sentences.excess(row))
        text.hint(
            "Leaked wins are compared with honest close wins of the same size and number of bids."
        )
    kept.folded(
        "Regressions of the price on the probability of a leak", partial(_regressions, leaks)
    )


def _assessed(leaks: LeakageView) -> cost.Cost | None:
    view, fit, probability = leaks.view, leaks.default.fit, leaks.shown.tenders["probability"]
    assert fit is not None
    found = leaks.remember(
        "cost", lambda: cost.assess(view.market, probability, fit, view.selected)
    )
    if found is None:
        needs = (
            f"It needs {cost.FEWEST_TENDERS} tested tenders in one currency with a reserve price."
        )
        text.answer("The effect on prices cannot be estimated.", needs, "untested")
    return found


def _regressions(main: LeakageView) -> None:
    text.say(
        "The study “Stealed-bid Auctions” prices leakage this way. Honest close wins are dear too, "
        "so it finds a cost even in markets without leaks, and its intervals are too narrow."
    )
    if (leaks := with_chosen_method(main)) is None or (found := _assessed(leaks)) is None:
        return
    columns = {
        "variant": tables.words("Regression"),
        "currency": tables.words("Currency"),
        "coefficient": tables.decimal("Coefficient", 3),
        "excess": tables.money("Excess spend"),
        "low": tables.money("95% from"),
        "high": tables.money("95% to"),
        "excess_share": tables.share("Of all spend"),
    }
    rows = found.by_regression
    currency = rows["currency"].mask(rows["highest_wins"], rows["currency"] + " (sales)")
    tables.show(rows.assign(currency=currency), columns, "regressions")
    text.heading(
        "The first regression in full",
        "The first row is how much further below the reserve price a leaked tender ends; negative "
        "means dearer. A variance inflation factor (VIF) under 5 means that the terms can be told "
        "apart.",
    )
    labels = {"coefficient": "Coefficient", "low": "95% from", "high": "95% to"}
    columns = {name: tables.decimal(label, 3) for name, label in labels.items()}
    columns = {"term": tables.words("Term")} | columns | {"vif": tables.decimal("VIF")}
    tables.show(found.regression, columns, "regression")
