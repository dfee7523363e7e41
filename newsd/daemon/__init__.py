"""The long-running process: life cycle, supervisor, schedule and health monitor."""
