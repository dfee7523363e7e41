"""Search by meaning. A passage is encoded the first time that a question reaches it."""

from array import array
from collections.abc import Sequence
from functools import cached_property
from hashlib import sha256
from importlib.util import find_spec
from operator import mul
from pathlib import Path
from typing import Any, Protocol

from sqlalchemy import Connection

from newsd.core.errors import ConfigError
from newsd.store import passages
from newsd.store.engine.writer import Store

_MAX_TOKENS = 256
_FILES = ("tokenizer.json", "onnx/model.onnx")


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
        keys = [sha256(f"{self._encoder.name}\0{text}".encode()).hexdigest() for text in texts]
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


class OnnxEncoder:
    """A sentence-transformers model in ONNX form. Only this needs the `embeddings` extra."""

    def __init__(self, name: str, *, may_download: bool) -> None:
        """`name` is a folder, or a model on the Hugging Face Hub. It is loaded at first use."""
        if not all(map(find_spec, ("onnxruntime", "tokenizers", "huggingface_hub"))):
            raise ConfigError("ask.embeddings: needs the extra; pip install 'newsd[embeddings]'")
        self.name, self._may_download = name, may_download

    def encode(self, text: str) -> Sequence[float]:
        import numpy as np

        tokenizer, session = self._loaded
        ids = np.array([tokenizer.encode(text).ids])
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids)}
        inputs = {i.name: given.get(i.name, np.zeros_like(ids)) for i in session.get_inputs()}
        pooled = session.run(None, inputs)[0][0].mean(axis=0)
        return list((pooled / np.linalg.norm(pooled)).tolist())

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        import onnxruntime
        import tokenizers

        try:
            tokenizer = tokenizers.Tokenizer.from_file(self._path_of(_FILES[0]))
            session = onnxruntime.InferenceSession(self._path_of(_FILES[1]))
        except Exception as error:  # the three libraries' errors share no other base
            hint = "" if self._may_download else " (network.allow_hosts is set, so none is fetched)"
            problem = f"cannot load {' and '.join(_FILES)} from {self.name}{hint}"
            raise ConfigError(f"ask.embeddings: {problem}: {type(error).__name__}") from None
        tokenizer.no_padding()
        tokenizer.enable_truncation(_MAX_TOKENS)
        return tokenizer, session

    def _path_of(self, file: str) -> str:
        from huggingface_hub import hf_hub_download

        folder = Path(self.name).expanduser()
        if folder.is_dir():
            return str(folder / file)
        return str(hf_hub_download(self.name, file, local_files_only=not self._may_download))
