"""`rulekit` with shards of one episode. Given a file `die-in-shard`, the third kills its worker."""

import os
import pickle
import sys

from rulekit.beliefs import shards, store
from rulekit.cli import main
from tests.parallel.jobs import die

_check = shards._check


def check(shard):
    if pickle.loads(shard[1])[0].episode == "e2" and os.path.exists("die-in-shard"):
        os.remove("die-in-shard")
        die(None)
    return _check(shard)


if __name__ == "__main__":
    from tests.parallel import doomed  # under a name that workers can import

    shards._check, store.CHUNK = doomed.check, 20
    sys.exit(main())
