"""The lamps, in a process that may be made to die or to hang in the middle of a stream.

A file in the working folder, such as `die-2`, says what becomes of the next run with that seed.
"""

import os
import runpy
import signal
import time
from pathlib import Path

Lamps = runpy.run_path("lamps.py")["Lamps"]


class Frail(Lamps):
    def reset(self, episode):
        print("the world is talking")
        if episode == 3:
            with open("played", "a") as played:
                print(self._seed, os.environ.get("NODE", ""), file=played)
            self._meet_fate()
        return super().reset(episode)

    def _meet_fate(self):
        if os.path.exists(f"fail-{self._seed}"):
            raise ValueError("no power")
        if (mark := Path(f"die-{self._seed}")).exists():
            mark.unlink()
            os.kill(os.getpid(), signal.SIGKILL)
        for name in (self._seed, os.environ.get("NODE")):
            if (mark := Path(f"hang-{name}")).exists():
                mark.write_text(str(os.getpid()))
                mark.rename("hanging")
                time.sleep(120)
