"""Readings written by hand, and the reports of an invented company's results."""

from newsd.core.reading import Figure, Reading

EPS = Figure(name="eps", value=1.32, unit="USD", period="Q2", expected=1.24)
REVENUE = Figure(name="revenue", value=4.6e9, unit="USD", period="Q2", expected=4.51e9)
FORECAST = Figure(
    name="revenue_guidance", value=4.2e9, high=4.4e9, unit="USD", period="Q3", expected=4.8e9
)
FIGURES_HEADLINE = "Quill EPS of $1.32 beats by $0.08, revenue of $4.6B beats by $90M"


def a_reading(*figures, **fields):
    usual = {"ticker": "QUILL", "kind": "results", "period": "Q2", "is_certain": True}
    return Reading(**usual | fields, figures=figures)


def report(room, title, *figures, story="quill", reading=(), item=(), **fields):
    """Publish an item of a story. Pass `repeat_of_told` for any but the one that alerts."""
    reading = a_reading(*figures, **dict(reading))
    item = {"story_id": story, "reading": reading, **dict(item)}
    return room.publish(title, reading.ticker, item=item, by="local", **fields)
