"""A sentence-transformers model in ONNX form. The only module that needs the `embeddings` extra."""

from collections.abc import Sequence
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from newsd.core.errors import ConfigError

_MAX_TOKENS = 256
_FILES = ("tokenizer.json", "onnx/model.onnx")


class OnnxEncoder:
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
        inputs = {
            each.name: given.get(each.name, np.zeros_like(ids)) for each in session.get_inputs()
        }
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
