"""Fits the local analyst's weights. Not part of the installed package."""
