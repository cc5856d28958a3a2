"""Model strings, worlds and examples: what is refused before any request."""

import pytest

from rulekit.errors import InputError, RunError
from rulekit.llm import Perceiver
from rulekit.llm.endpoint import Endpoint
from tests.llm.scripted import ScriptedServer, facts


@pytest.fixture
def server():
    with ScriptedServer(facts(["lamp(lamp_2)"])) as server:
        yield server


@pytest.fixture
def world(tmp_path):
    path = tmp_path / "home.v2.rules"
    path.write_text("type lamp\nfluent lit(lamp)\n")
    return path


@pytest.mark.parametrize(
    ("written", "hint"),
    [
        ("opnai/gpt", "did you mean `openai`"),
        ("Anthropic/claude", "did you mean `anthropic`"),
        ("gpt-4o", "did you mean `openai/gpt-4o`"),
        ("claude-x", "did you mean `anthropic/claude-x`"),
        ("ollama/llama3", "--base-url"),
        ("openai/", "write openai/NAME"),
        ("openai", "write openai/NAME"),
        ("", "write openai/NAME"),
    ],
)
def test_a_malformed_model(written, hint):
    with pytest.raises(InputError, match=hint):
        Endpoint.of(written)


@pytest.mark.parametrize("url", ["", "127.0.0.1:80", "http://", "http://127.0.0.1:x", "http://["])
def test_a_malformed_base_url(url):
    with pytest.raises(InputError, match="base URL"):
        Endpoint.of("openai/x", url)


@pytest.mark.parametrize("seconds", ["0", "-1", "inf", "nan", "soon", "3601"])
def test_a_time_out_is_always_bounded(monkeypatch, seconds):
    monkeypatch.setenv("RULEKIT_MODEL_TIMEOUT", seconds)
    with pytest.raises(InputError, match="RULEKIT_MODEL_TIMEOUT"):
        Endpoint.of("openai/x")


def test_a_base_url_may_come_from_the_environment(monkeypatch, server):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    assert Endpoint.of("openai/x").base_url == server.url


def test_a_hosted_model_needs_a_key(model):
    with pytest.raises(RunError, match=r"set [A-Z]+_API_KEY"):
        Endpoint.of(model).key()


def test_a_garbled_key_is_not_quoted(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-secret\nmore")
    with pytest.raises(RunError, match="characters that no key has") as caught:
        Endpoint.of("openai/x").key()
    assert "secret" not in str(caught.value)


@pytest.mark.parametrize(
    ("name", "hint"),
    [
        ("minigird", "did you mean `minigrid`"),
        ("mars", "the path of a .rules file"),
        ("absent.rules", "cannot read it"),
    ],
)
def test_an_unknown_world(server, name, hint):
    with pytest.raises(InputError, match=hint):
        Perceiver.for_world(name, "openai/x", base_url=server.url)


def test_a_users_world_with_and_without_examples(server, world):
    def messages():
        perceiver = Perceiver.for_world(str(world), "openai/x", base_url=server.url)
        assert perceiver.read("Lamp 2.").listing() == ["lamp(lamp_2)"]
        return [message["content"] for message in server.requests[-1].body["messages"][1:]]

    assert messages() == ["Lamp 2."]
    examples = '[[example]]\ntext = "Lamp 1 is on."\nfacts = ["lit(lamp_1)"]'
    world.with_name("home.v2.examples.toml").write_text(examples)
    assert messages() == ["Lamp 1 is on.", '{"facts":[{"fact":"lit","lamp":"lamp_1"}]}', "Lamp 2."]


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        ("[[example", "not valid TOML"),
        ("[[examples]]", "write only"),
        ("example = 1", "write only"),
        ('[[example]]\ntext = "a"', "example 1 needs"),
        ('[[example]]\ntext = "a"\nfacts = []\nnote = 1', "example 1 needs"),
        ('[[example]]\ntext = "a"\nfacts = [1]', "example 1, `a`: expected a fact"),
        ('[[example]]\ntext = "a"\nfacts = ["lit(a"]', "is not a fact"),
        ('[[example]]\ntext = "a"\nfacts = ["on(a)"]', "not among the facts"),
        ('[[example]]\ntext = "a"\nfacts = ["lit(b)"]', "never mentions b"),
        ('partial = "yes"', "write only"),
        ('[[example]]\ntext = "a"\nfacts = []\nok = "yes"', "example 1 needs"),
        ('partial = true\n[[example]]\ntext = "a"\nfacts = ["not lit(b)"]', "never mentions b"),
        ("partial = true\n[[example]]\ntext = 'A'\nfacts = ['lit(\"A\")']", "would name `A` `a`"),
    ],
)
def test_broken_examples(server, world, toml, message):
    world.with_name("home.v2.examples.toml").write_text(toml)
    with pytest.raises(InputError, match=message):
        Perceiver.for_world(str(world), "openai/x", base_url=server.url)


def test_a_world_without_a_vocabulary(server, world):
    world.write_text("rule r { when press then lit }")
    with pytest.raises(InputError, match="nothing to read"):
        Perceiver.for_world(str(world), "openai/x", base_url=server.url)
