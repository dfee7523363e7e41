"""Keep each item's reading, list stories, and attach votes to them.

Items stored earlier have no reading. Their stories keep their ids, and take their kind from the
type of their lead's signal.
"""

import sqlalchemy as sa
from alembic import op
from sqlmodel import AutoString, UTCDateTime

revision = "0005"
down_revision = "0004"

# The lead is the first report that was fit to interrupt, or else the one that scored highest.
_FILL_STORIES = """
INSERT INTO stories
    (id, tickers, kind, title, urgency, first_at, last_at, told_at, lead_id, lead_weight)
WITH reports AS (
    SELECT
        i.story_id, i.id, i.published_at, i.local_impact, s.signal_type,
        CASE s.urgency WHEN 'FLASH' THEN 3 WHEN 'ALERT' THEN 2 WHEN 'DIGEST' THEN 1 ELSE 0 END
            AS tier,
        CASE WHEN s.urgency IN ('ALERT', 'FLASH') AND i.timing IN ('live', 'late')
            THEN s.created_at END AS told_at
    FROM items i LEFT JOIN signals s ON s.item_id = i.id
    WHERE i.state NOT IN ('unmatched', 'set_aside')
), ranked AS (
    SELECT
        story_id, id, signal_type, told_at, local_impact,
        ROW_NUMBER() OVER story AS place,
        MAX(tier) OVER story AS top_tier,
        MIN(published_at) OVER story AS first_at,
        MAX(published_at) OVER story AS last_at
    FROM reports
    WINDOW story AS (
        PARTITION BY story_id
        ORDER BY told_at IS NULL, told_at, signal_type IS NULL, tier DESC, local_impact DESC,
            published_at, id
        ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
    )
)
SELECT
    r.story_id,
    CASE WHEN json_array_length(i.tickers) > 0 THEN i.tickers ELSE i.neighbours END,
    CASE
        WHEN r.signal_type = 'earnings' THEN 'results'
        WHEN r.signal_type = 'policy_change' THEN 'policy'
        WHEN r.signal_type = 'macro_event' THEN 'economy'
        WHEN r.signal_type = 'merger' THEN 'deal'
        WHEN r.signal_type = 'analyst_rating' THEN 'rating'
        WHEN r.signal_type IN ('guidance', 'management', 'legal', 'product', 'capital', 'insider')
            THEN r.signal_type
        ELSE 'other'
    END,
    i.title,
    CASE r.top_tier WHEN 3 THEN 'FLASH' WHEN 2 THEN 'ALERT' WHEN 1 THEN 'DIGEST' ELSE 'FYI' END,
    r.first_at, r.last_at, r.told_at, r.id, 2 + r.local_impact
FROM ranked r JOIN items i ON i.id = r.id
WHERE r.place = 1
"""
_FILL_TICKERS = """
INSERT INTO story_tickers (story_id, ticker, urgency, first_at)
SELECT DISTINCT s.id, ticker.value, s.urgency, s.first_at
FROM stories s, {elements}(s.tickers) AS ticker
"""
_FILL_VOTES = """
UPDATE cases SET story_id = COALESCE(
    (SELECT i.story_id FROM signals s JOIN items i ON i.id = s.item_id
        WHERE s.id = cases.signal_id),
    signal_id
)
"""


def upgrade() -> None:
    op.add_column("items", sa.Column("reading", sa.JSON(), nullable=True))
    # Until now, every hard rule rested on a filing or a halt.
    op.add_column(
        "outbox", sa.Column("official", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    op.execute("UPDATE outbox SET official = hard_rule")
    op.create_table(
        "stories",
        sa.Column("id", AutoString(), primary_key=True),
        sa.Column("tickers", sa.JSON(), nullable=False),
        sa.Column("kind", AutoString(), nullable=False),
        sa.Column("title", AutoString(), nullable=False),
        sa.Column("urgency", AutoString(), nullable=False),
        sa.Column("first_at", UTCDateTime(), nullable=False),
        sa.Column("last_at", UTCDateTime(), nullable=False),
        sa.Column("told_at", UTCDateTime(), nullable=True),
        sa.Column("lead_id", AutoString(), nullable=False),
        sa.Column("lead_weight", sa.Float(), nullable=False),
    )
    op.create_table(
        "story_tickers",
        sa.Column(
            "story_id",
            AutoString(),
            sa.ForeignKey("stories.id", ondelete="CASCADE"),
            primary_key=True,
        ),
        sa.Column("ticker", AutoString(), primary_key=True),
        sa.Column("urgency", AutoString(), nullable=False),
        sa.Column("first_at", UTCDateTime(), nullable=False),
    )
    is_postgres = op.get_bind().dialect.name == "postgresql"
    elements = "json_array_elements_text" if is_postgres else "json_each"
    op.execute(_FILL_STORIES)
    op.execute(_FILL_TICKERS.format(elements=elements))
    op.create_index("ix_stories_tier_time", "stories", ["urgency", "first_at", "id"])
    op.create_index(
        "ix_story_tickers_tier_time", "story_tickers", ["ticker", "urgency", "first_at", "story_id"]
    )
    op.add_column("cases", sa.Column("story_id", AutoString(), nullable=False, server_default=""))
    op.execute(_FILL_VOTES)
    op.create_index("ix_cases_story_id", "cases", ["story_id"])
