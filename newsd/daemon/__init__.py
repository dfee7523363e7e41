"""The pipeline, the scheduler and the service's life cycle."""
