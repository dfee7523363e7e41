"""One module for each kind of destination. Each makes one attempt; `delivery` retries."""
