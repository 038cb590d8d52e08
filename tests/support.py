"""What tests of every part share."""

import html
import io
import os
import re
from urllib.parse import parse_qs

import docx
import pandas as pd
import pytest
from click.testing import CliRunner
from streamlit.testing.v1 import AppTest

from bidscreen.bids.market import prepare
from bidscreen.bids.schema import conform
from bidscreen.cli import main
from bidscreen.store import batches, cases
from bidscreen.workflows import screened_dataset
from bidscreen.workflows.cases import gathering
from bidscreen.workflows.cases.file import CaseFile
from testbed import ROOT

INPUTS = ROOT / "tests" / "inputs"


def require(present, reason):
    """Skip without it, except under CI, where everything must run."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def market_of(**columns):
    return prepare(conform(pd.DataFrame(columns)))


def stored(bids, name="bids", **options):
    return batches.add(name, batches.Batch.of(bids, "test"), **options).dataset


def case_on(dataset, subject, firms=()):
    number = gathering.add(screened_dataset.of_dataset(dataset), subject, None, firms=firms)
    return CaseFile(dataset, cases.get(dataset, number))


def read_word(document):
    """The paragraphs of a Word file as one text, and its tables."""
    read = docx.Document(io.BytesIO(document))
    cells = ([[cell.text for cell in row.cells] for row in table.rows] for table in read.tables)
    tables = [pd.DataFrame(rows, columns=labels) for labels, *rows in cells]
    return "\n".join(paragraph.text for paragraph in read.paragraphs), tables


def run(*arguments):
    """Run a command. A traceback fails the test."""
    return CliRunner().invoke(main, [str(word) for word in arguments], catch_exceptions=False)


def screened_ahead(dataset):
    """With its results stored, so that a test about something else waits for no job."""
    assert screened_dataset.of_dataset(dataset).findings
    return dataset


def page_of(name, dataset=None, /, **query):
    """A page not yet run, with the results stored first, so that it has no job to wait for."""
    if dataset:
        view = screened_dataset.of_dataset(dataset)
        assert view.screenings
        if name in ("overview", "leads", "cases"):
            assert view.findings
        if name in ("firms", "firm", "buyer"):
            assert view.groups
        assert view.market_tests
    app = AppTest.from_file(ROOT / "app.py", default_timeout=120).switch_page(f"pages/{name}.py")
    app.query_params.update(query)
    return app


def opened(name, dataset=None, /, **query):
    return page_of(name, dataset, **query).run()


def words_on(app):
    """As HTML."""
    assert not app.exception
    return " ".join(element.proto.body for element in app.get("html"))


def tables_on(app):
    """As they are shown, under the labels of their columns."""
    shown = words_on(app)
    return pd.read_html(io.StringIO(shown), keep_default_na=False) if "<table" in shown else []


def followed(app, label):
    """The page after a click on a link that stays on it."""
    address = html.unescape(re.search(rf'href="\?([^"]*)"[^>]*>{label}', words_on(app))[1])
    app.query_params = parse_qs(address)
    return app.run()
