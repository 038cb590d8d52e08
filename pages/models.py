import streamlit as st

from bidscreen import access
from bidscreen.errors import InputError
from bidscreen.indicators import PRICES
from bidscreen.text.wording import Finding
from bidscreen.ui import actions, kept, links, shell, text
from bidscreen.ui.cartels import card, trainer
from bidscreen.workflows import choices, model_library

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
card.show(model)
