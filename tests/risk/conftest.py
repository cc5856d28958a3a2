from tests.guard.conftest import fill_the_disk, guarded, ledger  # noqa: F401
