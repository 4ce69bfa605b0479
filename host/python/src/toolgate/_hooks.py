"""Runs a PermissionRequest hook as a process."""

import atexit
import os
import signal
import subprocess
import threading
from contextlib import suppress

from ._options import HookCall, HookOutput

_MOST_BYTES = 16 << 20


def run(call: HookCall) -> HookOutput:
    # In a group of its own, so that what it starts can be stopped with it.
    hook = subprocess.Popen(
        call.argv,
        cwd=call.cwd,
        env={**os.environ, **call.env},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        process_group=0,
    )
    assert hook.stdin
    assert hook.stdout
    stdin, timed_out = hook.stdin, threading.Event()

    def feed() -> None:
        # A hook need not read its input.
        with suppress(BrokenPipeError), stdin:
            stdin.write(call.input.encode())

    def kill() -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(hook.pid, signal.SIGKILL)

    def expire() -> None:
        timed_out.set()
        kill()

    timer = threading.Timer(call.timeout, expire)
    timer.daemon = True
    timer.start()
    # Ctrl-C does not reach its group, and the timer ends with this process.
    atexit.register(kill)
    try:
        threading.Thread(target=feed, daemon=True).start()
        with hook.stdout:
            output = hook.stdout.read(_MOST_BYTES)
        if len(output) == _MOST_BYTES:
            kill()
        exit_code = hook.wait()
    finally:
        timer.cancel()
        atexit.unregister(kill)

    if timed_out.is_set():
        raise TimeoutError("it timed out")
    if len(output) == _MOST_BYTES:
        raise OSError("it printed 16 MiB or more")
    if exit_code < 0:
        raise OSError(f"it was ended by signal {-exit_code}")
    return HookOutput(exit_code, output.decode())
