"""What newsd learns after the fact: prices, outcomes and drift."""
