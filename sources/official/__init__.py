"""Central banks, statistical agencies and the Federal Register."""
