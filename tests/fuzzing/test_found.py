"""Inputs that once crashed a parser, and the seeds from which fuzzing starts."""

from pathlib import Path

import pytest

from tests.fuzzing.targets import TARGETS, survive

FOUND = sorted((Path(__file__).parent / "found").iterdir())


@pytest.mark.parametrize("file", FOUND, ids=lambda file: file.name)
def test_what_fuzzing_found_no_longer_crashes(file):
    survive(file.name.partition("-")[0], file.read_bytes())


@pytest.mark.parametrize("name", TARGETS)
def test_no_parser_crashes_on_nothing_or_on_deep_nesting(name):
    for data in (b"", b"\xff\xfe", b"[" * 5000, b'{"a":' * 5000, b"<a>" * 5000, b"null", b"[[]]"):
        survive(name, data)
