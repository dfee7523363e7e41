"""An item's path, in order: poll, ingest (with triage), dispatch, process (with score)."""
