"""Fits the weights of the local analyst and of name matching. Not part of the installed package."""
