"""The one normaliser, tokenizer, figure parser, stemmer and lexicon loader."""
