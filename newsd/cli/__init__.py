"""The command line. `main.COMMANDS` says which module holds each command."""
