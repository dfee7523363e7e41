"""`newsd eval ask`: questions with checked answers, about invented companies."""
