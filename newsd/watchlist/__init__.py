"""Which companies are watched, and whether a text names them."""
