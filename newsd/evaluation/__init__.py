"""Measuring the analyst against labelled news."""
