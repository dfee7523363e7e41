"""Financial facts: reading XBRL, and finding the right figure for a period."""
