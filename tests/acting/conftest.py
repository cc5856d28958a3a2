from tests.llm.conftest import _own_environment, model  # noqa: F401
