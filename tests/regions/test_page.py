import pandas as pd

from bidscreen.workflows import importing
from tests.support import INPUTS, opened, stored, words_on


def test_a_swiss_spreadsheet_has_one_region_on_the_swiss_map():
    app = opened("regions", importing.import_files(INPUTS / "swiss_excel.csv", "swiss").dataset)
    assert "Zürich has the most tenders: 1." in words_on(app) and "Switzerland" in words_on(app)
    app.selectbox(key="kept_show").set_value("Leakage probability").run()
    assert "The regions cannot be compared." in words_on(app)


def test_names_that_fit_no_map_are_still_ranked_and_stay_text():
    dataset = importing.import_files(INPUTS / "hostile_text.csv", "odd").dataset
    app = opened("regions", dataset, buyer="<b>Works</b>")
    assert "No map" in words_on(app) and len(app.get("plotly_chart")) == 1
    app.button_group[0].set_value("buyer").run()
    assert "&lt;b&gt;Works&lt;/b&gt; has 1 tender." in words_on(app)
    assert "See the firms there" in words_on(app)


def test_bare_prices_name_the_fields_that_are_missing():
    app = opened("regions", stored(pd.DataFrame({"tender_id": "T", "price": [1.5, 2, 3]})))
    assert "no region, procedure, date, category or buyer" in words_on(app)
