"""The organiser's file."""

import re
from pathlib import Path

import pytest

from worldboard.errors import InputError
from worldboard.gateway import Upstream, clean_key, read_config

FILE = """\
# Café models
[upstreams.local]
api = "openai"
url = "http://127.0.0.1:8080/v1"
needs_key = false
[upstreams.local.models.small]
"""


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "gateway.toml").write_bytes(text.encode(encoding))
        return read_config(tmp_path / "gateway.toml")

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_is_read_as_editors_save_it(read, encoding):
    config = read(FILE.replace("\n", "\r\n").replace(" =", "\u00a0="), encoding)
    assert config == read(FILE)
    assert not config.upstreams["local"].trusted


def test_there_is_no_upstream_unless_one_is_listed(read):
    assert read("").upstreams == {}


def test_the_manuals_example_is_valid(read):
    manual = (Path(__file__).parents[2] / "docs" / "gateway.md").read_text()
    assert len(read(re.search(r"```toml\n(.*?)```", manual, re.S)[1]).upstreams) == 2


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        ('"openai"', "openai", "not TOML.*line 3"),
        ('"openai"', '"gemini"', "upstreams.local.api: input should be 'openai' or 'anthropic'"),
        ('api = "openai"', "", "upstreams.local.api: it is missing"),
        ("http://", "", "url: must be an address"),
        ("8080", "80800", "url: must be an address"),
        ("http://", "http://me:sk-secret@", "no user, password or query"),
        ("needs_key = false", 'api_key = "sk-secret"', "keys do not belong in this file"),
        ("needs_key = false", "", "small needs input_price and output_price"),
        ("needs_key = false", "needs_key = false\ntrustd = true", "trustd: there is no such"),
        ("needs_key = false", 'needs_key = false\ntrusted = "no"', "valid boolean"),
        ("models.small", "models.gpt-4.1", "a name with a dot needs quotes"),
        ("# Café models", "[budget.episode]\nusd = -1", "budget.episode.usd: input should be"),
        ("# Café models", FILE.replace("local", "other"), "both list the model small"),
    ],
)
def test_a_fault_is_named_with_its_place(read, old, new, told):
    with pytest.raises(InputError, match=f"gateway.toml cannot be used: .*{told}") as refusal:
        read(FILE.replace(old, new))
    assert "sk-secret" not in str(refusal.value)


def test_a_missing_file_is_an_error(tmp_path):
    with pytest.raises(InputError, match="No such file"):
        read_config(tmp_path / "none.toml")


@pytest.mark.parametrize(
    ("api", "given", "base"),
    [
        ("openai", "", "/v1"),
        ("openai", "/v1/", "/v1"),
        ("openai", "/v1beta/openai", "/v1beta/openai"),
        ("anthropic", "/proxy", "/proxy/v1"),
        ("anthropic", "/v1", "/v1"),
    ],
)
def test_an_address_is_taken_as_the_sdks_take_it(api, given, base):
    upstream = Upstream(api=api, url=f"http://host{given}", needs_key=False, models={"small": {}})
    assert upstream.address("/path") == f"http://host{base}/path"


def test_a_key_is_taken_as_people_paste_it():
    assert clean_key('\ufeff "sk-12345678"\r\n') == "sk-12345678"
    for pasted in ("", "short", "sk-1234\r\nHost: other", "sk-12345678é"):
        with pytest.raises(InputError, match="That is no key"):
            clean_key(pasted)
