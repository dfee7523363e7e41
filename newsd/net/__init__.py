"""The one owner of outgoing HTTP."""
