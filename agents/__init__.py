"""The five lanes: prompts, evidence and the local analyst."""
