"""What the manual names exists, and its reference pages name everything that exists."""

import re
import shlex
from importlib.util import find_spec
from typing import get_args
from urllib.parse import urlsplit

import pytest
from pydantic import BaseModel

from newsd.cli.main import COMMANDS, load_command
from newsd.config.load import parse_settings
from newsd.config.settings import Settings
from newsd.core.item import Item
from newsd.core.lanes import SignalType
from newsd.core.reading import EventKind
from newsd.core.signal import Signal
from newsd.core.source_kinds import BUILT_IN_KINDS, traits_of
from newsd.core.story import Story
from newsd.sources.catalogue import resolve_sources
from newsd.web.features import ROUTES
from newsd.web.routing import API
from tests.manual.pages import PAGES, ROOT, Page

each_page = pytest.mark.parametrize("page", PAGES.values(), ids=PAGES)


@pytest.fixture(scope="module")
def commands():
    """Each command and subcommand, by the words that call it."""
    found = {(name,): load_command(name) for name in COMMANDS}
    for (name,), group in list(found.items()):
        found |= {(name, sub): each for sub, each in getattr(group, "commands", {}).items()}
    return found


def words_in_code(name):
    return set(re.findall(r"\w+", " ".join(PAGES[name].code_spans)))


@each_page
def test_each_link_leads_somewhere(page):
    for link in map(urlsplit, page.links):
        if not link.scheme:
            target = page.path.parent / link.path if link.path else page.path
            assert target.exists(), link.path
            assert not link.fragment or link.fragment in Page(target).anchors, link.geturl()


def test_the_readme_links_to_every_page():
    linked = {link.rpartition("/")[2] for link in PAGES["README.md"].links}
    assert linked >= PAGES.keys() - {"README.md"}


@each_page
def test_each_command_module_and_file_named_in_a_sentence_exists(page, commands):
    for span in page.code_spans:
        if span.startswith("newsd "):
            words = shlex.split(span)[1:]
            command = commands.get(tuple(words[:2])) or commands[words[0],]
            assert not (hasattr(command, "commands") and words[1:]), span
            flags = {flag for option in command.params for flag in option.opts}
            assert {word for word in words if word.startswith("--")} <= flags, span
        elif span.startswith("python -m "):
            assert find_spec(span.split()[2]), span
        elif re.fullmatch(r"\w+/[\w/]*(\.py)?", span) and span.endswith(("/", ".py")):
            assert (ROOT / span).exists(), span


def test_every_command_has_an_example(commands):
    examples = "".join(block.text for block in PAGES["commands.md"].blocks)
    assert [c for c in commands if not re.search(rf"^newsd {' '.join(c)}\b", examples, re.M)] == []


def keys_of(shape):
    if not (isinstance(shape, type) and issubclass(shape, BaseModel)):
        return {key for inner in get_args(shape) for key in keys_of(inner)}
    fields = shape.model_fields
    own = {field.alias or name for name, field in fields.items()}
    return own.union(*(keys_of(field.annotation) for field in fields.values()))


def test_every_config_key_is_listed():
    options = (keys_of(traits_of(kind).options) for kind in BUILT_IN_KINDS)
    assert keys_of(Settings).union(BUILT_IN_KINDS, *options) <= words_in_code("configuration.md")


def test_every_field_of_an_item_a_story_and_a_signal_is_listed():
    shapes = (shape.model_json_schema(mode="serialization") for shape in (Item, Story, Signal))
    fields = {field for shape in shapes for field in shape["properties"]}
    assert {*fields, *SignalType, *EventKind} <= words_in_code("commands.md")


def test_the_routes_listed_are_those_served():
    spans = PAGES["api.md"].code_spans
    listed = {span for span in spans if re.match("(GET|POST|PUT|PATCH|DELETE) ", span)}
    served = (route for route in ROUTES if route.path.startswith(API) and not route.internal)
    assert listed == {f"{route.method} {route.path.removeprefix(f'{API}/')}" for route in served}


def test_each_default_source_is_listed_with_its_interval():
    rows = re.findall(r"^\| (.+) \| (\d+) (s|min|h) \|", PAGES["sources.md"].text, re.MULTILINE)
    listed = {
        name: int(count) * {"s": 1, "min": 60, "h": 3600}[unit]
        for names, count, unit in rows
        for name in re.findall("`(.+?)`", names)
    }
    assert listed == {each.name: each.every_s for each in resolve_sources(parse_settings("", {}))}
