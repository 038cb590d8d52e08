"""Users' names as labels in a chart."""

from bidscreen.figures import theme


def short_label(name: str, longest: int) -> str:
    """Escaped. Long names tend to differ at the end, so the middle is left out."""
    half = longest // 2
    return theme.literal(name if len(name) <= longest else f"{name[: half - 1]}…{name[-half:]}")
