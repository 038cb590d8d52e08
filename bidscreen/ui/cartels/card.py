"""A model's card: where it comes from, and how often it errs."""

import pandas as pd
import streamlit as st

from bidscreen.analyses.cartels.learning import cards
from bidscreen.analyses.cartels.learning.model import Model
from bidscreen.figures import cartels_models as figures
from bidscreen.text import wording
from bidscreen.ui import charts, kept, tables, text


def show(model: Model) -> None:
    sections = {
        "Accuracy": _accuracy,
        "Thresholds": _thresholds,
        "What matters": _importance,
        "Simple rule": _rule,
        "Source and terms": _source,
    }
    section, tab = kept.tabs(sections)
    with tab:
        sections[section](model)


def _accuracy(model: Model) -> None:
    card = model.card
    flattery = " Random splits flatter context: the same firms sit on both sides."
    _table(
        cards.splits_table(model),
        f"On {card['splits']} random splits",
        "Fitted on 75% of the tenders and tested on the rest, with 95% intervals. F1 balances "
        "cartels found against false alarms. AUC is how often a rigged tender outranks an honest "
        "one." + (flattery if card["features"] == "context" else ""),
    )
    if "differences" in card:
        text.say(card["differences"])
    _table(
        cards.later_table(model),
        "On later tenders",
        f"Tested on {card['later']['tested_on']} ({card['later']['tenders']:,} in all), and fitted "
        "on the others. This is the harder test.",
    )


def _table(rows: pd.DataFrame, title: str, how_to_read: str) -> None:
    text.heading(title, how_to_read)
    tables.show(rows, {name: tables.words(name) for name in rows}, title)


def _thresholds(model: Model) -> None:
    left, right = st.columns(2, gap="large")
    threshold = kept.number(
        left.slider, "Flag from a probability of", "threshold", 0.5, (0.05, 0.95), step=0.05
    )
    rigged = kept.number(right.slider, "Rigged tenders in 1,000", "rigged", 50, (10, 500), step=10)
    false_alarms, hits = model.rates_at(threshold)
    text.facts(
        {
            "Rigged tenders flagged": wording.percent(hits, 0),
            "Honest tenders flagged": wording.percent(false_alarms, 0),
            "True leads in 1,000 tenders": f"{hits * rigged:,.0f}",
            "False leads in 1,000 tenders": f"{false_alarms * (1000 - rigged):,.0f}",
        }
    )
    charts.show(
        figures.error_rates(model, threshold),
        "model_errors",
        "Errors against the threshold",
        "Measured on five blocks of tenders in time order, each held out of training in turn.",
    )


def _importance(model: Model) -> None:
    charts.show(
        figures.importance(model),
        "model_importance",
        "What tells rigged from honest tenders",
        "By a random forest on the model's features. Squares and interactions count towards "
        "their screens, and screens that say the same share their importance.",
    )


def _rule(model: Model) -> None:
    text.say("A tree on the screens alone, pruned by 10-fold cross-validation, gives this rule:")
    text.bullets(model.rule.sentences)
    tree = next(row for row in model.card["random"] if row["learner"] == "tree")
    text.hint(
        f"On random splits, such trees classified {wording.percent(tree['correct'][0], 0)} of "
        "tenders correctly."
    )


def _source(model: Model) -> None:
    for label, words in cards.provenance(model).items():
        with st.container(gap=None):
            text.heading(label)
            text.say(words)
