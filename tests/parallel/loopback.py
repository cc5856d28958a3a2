"""A real Ray cluster of two nodes, which contacts nothing but 127.0.0.1.

Run as a script, it prints the cluster's address and lasts until standard input is closed. A line
there kills the second node. Each node has one CPU, and its name in the variable `NODE`.
"""

import os
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

_HOST = "127.0.0.1"
_QUIET = {
    # Whatever its name says, this works anywhere. Without it, each process finds its own address
    # by routing a socket to a public DNS server, and then listens there.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_AUTH_MODE": "token",  # which the cluster makes for itself, in its own home
    "RAY_enable_metrics_collection": "0",
    "RAY_enable_open_telemetry": "0",
    "RAY_memory_monitor_refresh_ms": "0",
}
_QUICK_TO_MISS_A_NODE = {"health_check_period_ms": 1000}


class Loopback:
    """`environment` is what a process needs in order to join and to keep to loopback too."""

    def __init__(self, process, environment):
        self._process, self.environment = process, environment
        self.address = process.stdout.readline().strip()
        assert self.address.startswith(f"{_HOST}:"), "the cluster did not start"

    def kill_second_node(self):
        print(file=self._process.stdin, flush=True)
        assert self._process.stdout.readline() == "killed\n"


@contextmanager
def two_nodes():
    # Not pytest's folder, whose name is too long for the sockets that Ray makes in it.
    with tempfile.TemporaryDirectory(prefix="ray", ignore_cleanup_errors=True) as home:
        environment = {
            name: value
            for name, value in os.environ.items()
            if not (name.startswith("RAY_") or name.lower().endswith("_proxy"))
        }
        path = os.pathsep.join([str(Path(__file__).parents[2]), *filter(None, sys.path)])
        environment |= _QUIET | {"HOME": home, "RAY_TMPDIR": home, "PYTHONPATH": path}
        with subprocess.Popen(
            [sys.executable, "-P", __file__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            cwd=home,
            env=environment,
        ) as process:
            yield Loopback(process, environment)


def _serve():
    from ray._private.node import Node
    from ray.cluster_utils import Cluster

    assert os.environ.items() >= _QUIET.items()
    # A node that found a TPU would ask a cloud's metadata service about it.
    node = {"node_ip_address": _HOST, "resources": {"TPU": 0}, "include_log_monitor": False}
    cluster = Cluster()
    try:
        # Even with the dashboard and usage statistics off, the process behind them asks metadata
        # services which cloud this is, and reports that statistics are off. No setting stops both.
        with patch.object(Node, "start_api_server"), patch.dict(os.environ, NODE="first"):
            cluster.add_node(
                include_dashboard=False,
                no_monitor=True,
                _system_config=_QUICK_TO_MISS_A_NODE,
                **node,
            )
        with patch.dict(os.environ, NODE="second"):
            second = cluster.add_node(**node)
        print(cluster.address, flush=True)
        if sys.stdin.readline():
            cluster.remove_node(second, allow_graceful=False)
            print("killed", flush=True)
            sys.stdin.read()
    finally:
        cluster.shutdown()


if __name__ == "__main__":
    _serve()
