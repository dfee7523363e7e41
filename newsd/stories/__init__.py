"""Whether a piece of news has been seen before, as the same item or the same story."""
