"""The local analyst: answers every lane with no model, no key and no download."""
