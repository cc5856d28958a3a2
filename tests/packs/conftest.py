from tests.cli.conftest import _beside_the_example, folder, rulekit, write

__all__ = ["_beside_the_example", "folder", "rulekit", "write"]
