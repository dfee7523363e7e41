"""Adding to a config that a person wrote, leaving their comments and layout as they are."""

import os
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

import tomlkit
from tomlkit.items import Array

from newsd.config.load import MAX_CONFIG_BYTES, parse_settings, prefixing_errors
from newsd.core.errors import InputError
from newsd.core.files import decode_text, read_file


def add_sources(path: Path, tables: Sequence[Mapping[str, object]], defaults: str) -> None:
    """Append sources, after writing out the defaults if the config still relies on them."""
    text = decode_text(read_file(path, MAX_CONFIG_BYTES)) if path.exists() else ""
    document = tomlkit.parse(text)
    listed = document.get("sources")
    if isinstance(listed, Array):  # written as sources = [{…}], which no table can extend
        listed.extend(tables)
        text = tomlkit.dumps(document)
    else:
        added = tomlkit.dumps({"sources": tables})
        parts = (text, defaults if listed is None else "", added)
        text = "\n\n".join(part.strip("\n") for part in parts if part.strip()) + "\n"
    with prefixing_errors(path):
        if len(text.encode()) > MAX_CONFIG_BYTES:
            raise InputError("it would grow past the limit on a config's size")
        parse_settings(text, os.environ)
    _replace(path.resolve(), text)


def _replace(path: Path, text: str) -> None:
    """Replace the file atomically, so that a full disk cannot leave half a config."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            draft = Path(folder) / path.name
            draft.write_text(text, encoding="utf-8")
            shutil.copymode(path, draft) if path.exists() else draft.chmod(0o600)
            draft.replace(path)
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}") from None
