"""SEC EDGAR: the latest filings of watched companies."""
