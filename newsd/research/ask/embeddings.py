"""Search by meaning, with the `embeddings` extra. The only module that imports model2vec."""

from newsd.research.ask.filings import Similarity


def similarity_for(model: str | None) -> Similarity | None:
    return None
