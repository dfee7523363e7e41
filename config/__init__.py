"""Settings, their defaults and the systemd unit."""
