"""One HTML file that opens offline and prints well, from a list of blocks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

import jinja2
import pandas as pd
import plotly.graph_objects as go
from plotly.offline import get_plotlyjs

from bidscreen import __version__
from bidscreen.figures.theme import CONFIG
from bidscreen.text.wording import Finding

_CHART_WIDTH = 700


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Paragraph:
    text: str


@dataclass(frozen=True)
class Bullets:
    lines: Sequence[str]


@dataclass(frozen=True)
class Facts:
    values: Mapping[str, str]


@dataclass(frozen=True, eq=False)
class Table:
    """Cells are shown as they are, so format numbers first. Empty columns are left out."""

    cells: pd.DataFrame

    @classmethod
    def of(cls, rows: pd.DataFrame, labels: Mapping[str, str]) -> "Table":
        return cls(rows[list(labels)].rename(columns=labels))

    @property
    def filled(self) -> pd.DataFrame:
        text = self.cells.astype("str").fillna("")
        return text.loc[:, (text != "").any()]


@dataclass(frozen=True, eq=False)
class Chart:
    figure: go.Figure
    caption: str = ""

    def html(self, number: int) -> str:
        """At a fixed width, so that paper shows what the screen does."""
        figure = go.Figure(self.figure).update_layout(width=_CHART_WIDTH)
        config = CONFIG | {"displayModeBar": False}
        return figure.to_html(
            config=config, include_plotlyjs=False, full_html=False, div_id=f"chart{number}"
        )


@dataclass(frozen=True)
class Drawing:
    """Our own HTML, in which users' text is escaped already."""

    html: str


Block = Heading | Paragraph | Finding | Bullets | Facts | Table | Chart | Drawing


def render(title: str, blocks: Sequence[Block], simulated: bool = False) -> str:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("bidscreen.report", "."), autoescape=True, trim_blocks=True
    )
    return templates.get_template("page.html").render(
        title=title,
        blocks=[(type(block).__name__, block) for block in blocks],
        simulated=simulated,
        plotly=get_plotlyjs() if any(isinstance(block, Chart) for block in blocks) else "",
        version=__version__,
        today=date.today(),
    )
