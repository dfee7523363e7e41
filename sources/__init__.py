"""One module per kind of source; each turns bytes into entries."""
