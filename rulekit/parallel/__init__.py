"""One ordered map, run here, in local processes or on a Ray cluster."""

from rulekit.errors import InputError
from rulekit.parallel.workers import Workers

__all__ = ["Workers", "hire"]


def hire(jobs: int = 1, ray: str | None = None) -> Workers:
    """This process alone, `jobs` local ones, or the cluster at the address `ray`."""
    if type(jobs) is not int or jobs < 1:
        raise InputError("the number of jobs must be a whole number, 1 or more")
    if ray is not None:
        if jobs > 1:
            raise InputError("a Ray cluster has its own number of workers; leave out the jobs")
        from rulekit.parallel.cluster import Cluster

        return Cluster(ray)
    if jobs > 1:
        from rulekit.parallel.processes import Processes

        return Processes(jobs)
    return Workers()
