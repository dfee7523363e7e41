"""newsd beside two peers, on one mock model. Run it with `make bench`.

It takes about 50 minutes and 6 GB of disk. Each contender has 32 calls in flight. newsd is the real
daemon, dashboard and all, and syncs each commit. Neither peer filters, groups or gathers evidence.
"""
