"""The types that all other packages share. Imports nothing else of ours."""
