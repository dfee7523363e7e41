"""The one normaliser, tokenizer, figure parser, stemmer and lexicon loader.

Write Chinese word lists in simplified characters only. Item ids and the full-text index are stored,
so they use the text as it came. The reader is fitted on these tokens: refit it after a change.
"""
