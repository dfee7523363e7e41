"""The shapes that every other package speaks. Imports nothing else of ours."""
