"""libtickwell.so, through ctypes."""

import ctypes
import functools
import os
from ctypes import POINTER, c_char_p, c_size_t, c_uint32, c_uint64, c_void_p
from pathlib import Path

from tickwell._errors import UnavailableError

_NAME = "libtickwell.so.0"
_TEXT = [POINTER(c_void_p)]
_BYTES = [POINTER(c_void_p), POINTER(c_size_t)]
# After the host.
_PARAMETERS: dict[str, list[type]] = {
    "close": [],
    "call": [c_char_p, c_char_p, c_size_t, *_BYTES],
    "open_stream": [c_char_p, c_char_p, c_size_t, POINTER(c_uint64), *_TEXT],
    "next": [c_uint64, c_uint32, *_BYTES],
    "close_stream": [c_uint64],
    "read_world_file": [c_char_p, c_size_t, *_TEXT],
    "begin_recording": [c_char_p, *_TEXT],
    "save_recording": [c_char_p, *_BYTES],
}


def default_path() -> str:
    """The one beside the folder $TICKWELL_BIN, or else the system's."""
    folder = os.environ.get("TICKWELL_BIN")
    return str(Path(folder).absolute().parent / "lib" / _NAME) if folder else _NAME


@functools.cache
def load(path: str) -> ctypes.CDLL:
    try:
        library = ctypes.CDLL(path)
    except OSError as error:
        advice = "install Tickwell, or set TICKWELL_BIN to the folder of its programs"
        raise UnavailableError(f"{error}; {advice}") from None
    library.tickwell_open_with_threads.argtypes = [c_uint32]
    library.tickwell_open_with_threads.restype = c_void_p
    for name, parameters in _PARAMETERS.items():
        getattr(library, f"tickwell_{name}").argtypes = [c_void_p, *parameters]
    return library
