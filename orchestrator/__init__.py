"""Which lanes an item needs, and the proof that skipping the rest is safe."""
