"""Keep each item's reading. Items stored earlier have none."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("items", sa.Column("reading", sa.JSON(), nullable=True))
