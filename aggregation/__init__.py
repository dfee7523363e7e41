"""From the lanes' answers to one signal."""
