from tests.cli.conftest import _beside_the_example, folder, rulekit, write  # noqa: F401
