"""newsd beside two peers, on one mock model. Run it with `make bench`."""
