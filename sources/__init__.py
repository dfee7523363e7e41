"""One module per kind of source; each turns bytes into entries.

None has been run against its live service, and no saved response confirms these:

- SEC: its block pages, an empty list, and the text of a 6-K or a prospectus.
- Yahoo: its refusal, consent and outage pages, and its answer for an unknown symbol.
- Halts: how a circuit breaker is shown, and that a halt's code changes in place.
- The Fed's and the ECB's statement pages, and the Federal Register's public inspection list.
- Reddit's token exchange, and the limits and errors of Stocktwits, YouTube and ForexFactory.
- Which user agents CNBC, Yahoo, GlobeNewswire and FRED accept.
"""
