import pandas as pd
import streamlit as st

from bidscreen import access
from bidscreen.analyses.cartels.learning import cards
from bidscreen.analyses.cartels.learning.model import Model
from bidscreen.errors import InputError
from bidscreen.figures import cartels as figures
from bidscreen.indicators import PRICES
from bidscreen.text import wording
from bidscreen.text.wording import Finding
from bidscreen.ui import actions, elements, kept, links, shell, tables, text, trainer
from bidscreen.workflows import choices, model_library


def show_card(model: Model) -> None:
    """Where the model comes from, and how often it errs."""
    sections = {
        "Accuracy": _accuracy,
        "Thresholds": _thresholds,
        "What matters": _importance,
        "Simple rule": _rule,
        "Source and terms": _source,
    }
    kept.draw_tab(sections, model)


def _accuracy(model: Model) -> None:
    card = model.card
    text.heading("Why this learner")
    text.say(model.why_chosen)
    _table(
        cards.later_table(model),
        "On later tenders",
        f"Tested on {card['later']['tested_on']} ({card['later']['tenders']:,} in all), and fitted "
        "on the others. This is the harder test.",
    )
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


def _table(rows: pd.DataFrame, title: str, how_to_read: str) -> None:
    text.heading(title, how_to_read)
    tables.show(
        rows,
        {name: (tables.words if name in cards.IN_WORDS else tables.worded)(name) for name in rows},
        title,
    )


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
    elements.chart(
        figures.error_rates(model, threshold),
        "model_errors",
        "Errors against the threshold",
        "Measured on five blocks of tenders in time order, each held out of training in turn.",
    )


def _importance(model: Model) -> None:
    elements.chart(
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


dataset = shell.open_page("Cartel models")
training = st.query_params.get("train") or (
    "model" not in st.query_params and trainer.is_under_way(dataset)
)
names = model_library.names()
if training:
    trainer.show(dataset)
    links.link("models", "Back to the models", "arrow_back", model=names[0])
    st.stop()

wanted = st.query_params.get("model", names[0])
bar = st.container(horizontal=True, vertical_alignment="bottom")
kept.bound(
    bar.selectbox,
    "Model",
    wanted if wanted in names else None,
    lambda name: kept.put("model", name),
    "model_card",
    options=names,
    width=320,
)
if bar.button("Train a model", icon=":material/model_training:"):
    links.go("models", train=1)
if access.may("delete") and wanted in names and wanted not in model_library.bundled_names():
    with bar.popover("Delete", icon=":material/delete:"):
        text.say(f"Delete the model “{wanted}” for good?")
        if st.button("Delete this model", key=f"delete_{wanted}"):
            model_library.delete(wanted)
            actions.report(Finding(f"The model “{wanted}” is deleted."))
            links.go("models")

try:
    model = model_library.load(wanted)
except InputError as error:
    text.problem(error, "The model cannot be opened")
    st.stop()
if dataset and bar.button("Score the open dataset with it", icon=":material/arrow_forward:"):
    choices.keep(dataset, PRICES.name, model=model.name)
    links.go("cartels")
text.answer(model.headline, f"{model.detail} {model.card.get('scope', '')}")
show_card(model)
