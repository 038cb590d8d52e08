"""A dataset at a glance."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from bidscreen.figures import theme

READING = "A period with far more flags than its neighbours is worth a filter of its own."


def over_time(cases: pd.DataFrame) -> go.Figure | None:
    """Tenders per period by what was found. `cases` are rows of the queue."""
    dated = cases["date"].notna().to_numpy()
    if not dated.any():
        return None
    months = cases["date"].to_numpy()[dated].astype("datetime64[M]").astype(int)
    span = months.max() - months.min()
    step, period = (1, "month") if span <= 36 else (3, "quarter") if span <= 120 else (12, "year")
    periods, position = np.unique(months // step * step, return_inverse=True)
    if len(periods) < 2:
        return None
    leak, cartel = cases["leak_flagged"], cases["cartel_flagged"]
    tested = cases["cartel_score"].notna() | cases["leak_probability"].notna()
    kinds = (
        ("Flagged for cartels", cartel, theme.RED),
        ("Flagged for leakage only", leak & ~cartel, theme.AMBER),
        ("Not flagged", tested & ~cases["flagged"], theme.SKY),
        ("Not tested", ~tested, theme.GRID),
    )
    bars = [
        go.Bar(
            x=periods.astype("datetime64[M]").astype("datetime64[D]"),
            y=np.bincount(position, rows.to_numpy()[dated]),
            xperiod=f"M{step}",
            name=name,
            marker_color=colour,
        )
        for name, rows, colour in kinds
        if rows.any()
    ]
    layout = {"barmode": "stack", "hovermode": "x unified", "legend_traceorder": "normal"}
    return theme.figure(*bars, y=f"Tenders per {period}", height=260, showlegend=True, **layout)
