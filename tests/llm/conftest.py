import pytest


@pytest.fixture(autouse=True)
def _own_environment(monkeypatch):
    """Keep a developer's keys, servers and proxies out of the tests."""
    for provider in ("OPENAI", "ANTHROPIC"):
        monkeypatch.delenv(f"{provider}_API_KEY", raising=False)
        monkeypatch.delenv(f"{provider}_BASE_URL", raising=False)
    monkeypatch.delenv("RULEKIT_MODEL_TIMEOUT", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture(params=["openai", "anthropic"])
def model(request):
    return f"{request.param}/scripted"
