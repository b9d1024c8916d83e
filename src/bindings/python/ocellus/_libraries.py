"""Finds an OpenCL loader, for the extension and for the utility.

The system's comes first, since it knows where that system keeps its drivers. A wheel has a copy for
systems that have a driver alone, as containers often do.
"""

import ctypes
import os
import signal
import sys
from pathlib import Path

PACKAGE = Path(__file__).parent
LOADER = "libOpenCL.so.1"

try:
    ctypes.CDLL(LOADER)
    uses_own_loader = False
except OSError:
    ctypes.CDLL(str(PACKAGE / "loader" / LOADER))
    uses_own_loader = True


def run_autotune() -> None:
    """The command ocellus-autotune. This process becomes the utility."""
    if uses_own_loader:
        folders = [str(PACKAGE / "loader"), os.environ.get("LD_LIBRARY_PATH")]
        os.environ["LD_LIBRARY_PATH"] = os.pathsep.join(filter(None, folders))
    for ignored_by_python in signal.SIGPIPE, signal.SIGXFSZ:
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execv(PACKAGE / "ocellus-autotune", ["ocellus-autotune", *sys.argv[1:]])
