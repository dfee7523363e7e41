"""Measuring whole feeds: is each event told, in time, and once?"""
