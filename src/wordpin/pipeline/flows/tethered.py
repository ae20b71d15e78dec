"""Runs a command until standard input closes: `python -m wordpin.pipeline.flows.tethered COMMAND...`.

The system closes the pipe however its owner ends, SIGKILL included. So the command never outlives the owner.
"""

import os
import subprocess
import sys
import threading
from contextlib import suppress

STOP_SECONDS = 15


def _stop_when_input_ends(process: subprocess.Popen[bytes]) -> None:
    os.read(sys.stdin.fileno(), 1)  # unbuffered: a buffer's lock would hold up the exit
    process.terminate()
    with suppress(subprocess.TimeoutExpired):
        process.wait(STOP_SECONDS)
    process.kill()


if __name__ == "__main__":
    child = subprocess.Popen(sys.argv[1:], stdin=subprocess.DEVNULL)
    threading.Thread(target=_stop_when_input_ends, args=[child], daemon=True).start()
    sys.exit(child.wait())
