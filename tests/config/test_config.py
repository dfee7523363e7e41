"""A wrong config gets exit status 2 and one line that names the place and the cause."""

import re
from importlib.resources import files

import pytest

from newsd.config.load import parse_settings


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("watchlst = []", ["watchlst", "did you mean watchlist"]),
        ('watchlist = "NVDA"', ["watchlist", "must be a list"]),
        ('watchlist = ["not a ticker!"]', ["watchlist", "not a ticker!"]),
        ("[alerts]\nmax_age_h = -1", ["alerts.max_age_h", "greater than or equal to 0"]),
        ('[alerts]\ncontact = "a@b.c"', ["alerts.contact", "top of the file"]),
        (
            '[llm]\nmodel = "m"\napi_key = "${NO_SUCH_KEY}"',
            ["llm.api_key", "NO_SUCH_KEY is not set"],
        ),
        ("[llm]", ["llm.model", "required"]),
        ("[lanes.macromnd]\nweight = 2", ["lanes", "macromnd"]),
        ('[orchestrator]\nmode = "on"', ["orchestrator.mode", "shadow"]),
        ('[[sources]]\nname = "a"\nkind = "gopher"', ["sources[1].kind", "gopher"]),
        ('[[sources]]\nname = "a"\nkind = "rss"', ["sources[1]", "url"]),
        ('[[destinations]]\nname = "a"\nurl = "ftp://t0ken"', ["destinations[1]", "http"]),
        ('[supply_chain.suppliers]\nNVDA = ["?!"]', ["supply_chain", "?!"]),
        ("watchlist = [“NVDA”]", ["line 1", "curly quotes"]),
    ],
)
def test_a_wrong_config_is_explained(newsd, text, words):
    newsd.config.write_text(text, encoding="utf-8")
    [message] = newsd("status", status=2).err.splitlines()

    assert [word for word in [str(newsd.config), *words] if word not in message] == []
    assert "t0ken" not in message


def test_a_missing_file_is_named(newsd):
    newsd.config.unlink()
    assert str(newsd.config) in newsd("status", status=2).err


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_just_works(newsd, encoding):
    newsd.config.write_bytes(newsd.config.read_text().replace("\n", "\r\n").encode(encoding))
    assert newsd.status()["watching"] == 2


def test_a_variable_cannot_add_keys():
    settings = parse_settings('contact = "${WHO}"', {"WHO": 'a@b.c" watchlist = ["X"]'})
    assert settings.watchlist == []


def test_every_example_in_the_starter_config_is_valid():
    text = files("newsd.config").joinpath("default.toml").read_text("utf-8")
    uncommented = re.sub(r"^# (?=\[|\w+ = )", "", text, flags=re.MULTILINE)
    environment = {
        name: "https://example.com/" if name.endswith("_URL") else "whsec_c2VjcmV0"
        for name in re.findall(r"\$\{(\w+)\}", text)
    }

    assert parse_settings(uncommented, environment).llm
