"""Background jobs that no alert depends on."""
