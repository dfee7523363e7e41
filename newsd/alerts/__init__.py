"""From a signal to a delivered alert."""
