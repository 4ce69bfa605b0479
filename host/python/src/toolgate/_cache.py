"""Keeps machine code between processes.

Whoever can write to this cache can run code here. So it lies in a folder that the engine protects
from agents, and is used only while it is the user's alone. Without it a gate just starts slowly.
"""

import mmap
import os
import stat
import warnings
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import TypeVar

T = TypeVar("T")

# The engine protects `.local/state/toolgate` by name, so `XDG_STATE_HOME` must not move it.
_FOLDER = ".local/state/toolgate/python"
_MOST_FILES = 8
_CHECKSUM_SIZE = 4


def load(key: str, loader: Callable[[str], T]) -> T | None:
    """Gives `loader` a path to the very file that was checked. The code in it is followed by its checksum."""
    with suppress(OSError), _folder() as folder, open(key, "rb", opener=partial(_open_in, folder)) as file:
        details = os.fstat(file.fileno())
        # A second name for the file could lie on ground that is not protected.
        if stat.S_ISREG(details.st_mode) and details.st_nlink == 1 and _is_private(details) and details.st_size:
            with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as mapping, memoryview(mapping) as content:
                is_whole = content[-_CHECKSUM_SIZE:] == _checksum(content[:-_CHECKSUM_SIZE])
            if is_whole:
                return loader(f"/dev/fd/{file.fileno()}")
    return None


def write(key: str, code: bytes) -> None:
    draft = f"draft-{os.urandom(8).hex()}"
    try:
        with _folder() as folder:
            try:
                with open(draft, "xb", opener=partial(_open_in, folder)) as file:
                    file.writelines([code, _checksum(code)])
                os.replace(draft, key, src_dir_fd=folder, dst_dir_fd=folder)
            finally:
                _remove(folder, draft)
            for old in sorted(os.listdir(folder), key=partial(_written, folder))[:-_MOST_FILES]:
                _remove(folder, old)
    except OSError as error:
        warnings.warn(f"toolgate cannot cache its code, so each process compiles it: {error}", stacklevel=1)


@contextmanager
def _folder() -> Iterator[int]:
    """Files are opened through the descriptor that was checked, so the folder cannot be swapped in between."""
    home = os.path.expanduser("~")
    if not (os.path.isabs(home) and os.path.isdir(home)):
        raise OSError("there is no home folder")
    path = os.path.realpath(os.path.join(home, _FOLDER))
    if not path.endswith(f"/{_FOLDER}"):
        raise OSError(f"~/{_FOLDER} leads to {path}, which is not protected")
    for level in (os.path.dirname(path), path):
        os.makedirs(level, mode=0o700, exist_ok=True)
    folder = os.open(path, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        if not _is_private(os.fstat(folder)):
            raise OSError(f"{path} must be this user's, with mode 700")
        yield folder
    finally:
        os.close(folder)


def _open_in(folder: int, name: str, flags: int) -> int:
    return os.open(name, flags | os.O_NOFOLLOW | os.O_NONBLOCK, 0o600, dir_fd=folder)


def _is_private(details: os.stat_result) -> bool:
    return details.st_uid == os.geteuid() and not details.st_mode & (stat.S_IRWXG | stat.S_IRWXO)


def _checksum(code: bytes | memoryview) -> bytes:
    """Against damage, such as a crash while writing: wasmtime would run whatever is there."""
    return zlib.crc32(code).to_bytes(_CHECKSUM_SIZE)


def _written(folder: int, name: str) -> float:
    """Another process may have just removed it."""
    with suppress(FileNotFoundError):
        return os.lstat(name, dir_fd=folder).st_mtime
    return 0


def _remove(folder: int, name: str) -> None:
    with suppress(FileNotFoundError):
        os.unlink(name, dir_fd=folder)
