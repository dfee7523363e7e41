"""Connections, transactions, migrations, locks and backups. Nothing here knows about news."""
