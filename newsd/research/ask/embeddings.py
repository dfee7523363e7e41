"""Search by meaning. A passage is encoded the first time that a question reaches it."""

import hashlib
from array import array
from collections.abc import Sequence
from operator import mul
from typing import Protocol

from sqlalchemy import Connection

from newsd.store import passages
from newsd.store.engine.writer import Store


class Encoder(Protocol):
    name: str

    def encode(self, text: str) -> Sequence[float]:
        """A vector of length one."""


class Embeddings:
    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        self._unsaved: dict[str, bytes] = {}

    def similarities(
        self, connection: Connection, question: str, texts: Sequence[str]
    ) -> list[float]:
        """The cosine between the question and each text."""
        keys = [
            hashlib.sha256(f"{self._encoder.name}\0{text}".encode()).hexdigest() for text in texts
        ]
        vectors = passages.vectors(connection, keys)
        for key, text in zip(keys, texts, strict=True):
            if key not in vectors:
                vectors[key] = self._unsaved[key] = array("f", self._encoder.encode(text)).tobytes()
        asked = self._encoder.encode(question)
        return [sum(map(mul, asked, array("f", vectors[key]))) for key in keys]

    async def save(self, store: Store) -> None:
        unsaved, self._unsaved = self._unsaved, {}
        if unsaved:
            await store.write(passages.save_vectors, dict(unsaved))
