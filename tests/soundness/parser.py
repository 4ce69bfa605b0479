"""Compares toolgate's parser with `bash -n`, which reads a command and runs nothing."""

import json
import random
import subprocess
from pathlib import Path

PARSE = ("cargo", "run", "--quiet", "--package", "toolgate-syntax", "--example", "parse")


def damaged(commands: list[str], seed: int) -> list[str]:
    """Each command with one character dropped, so that many do not parse."""
    generator = random.Random(seed)
    places = (generator.randrange(len(command)) for command in commands)
    return [command[:place] + command[place + 1 :] for command, place in zip(commands, places, strict=True)]


def toolgate_accepts(commands: list[str]) -> list[bool]:
    lines = "".join(json.dumps(command) + "\n" for command in commands)
    root = Path(__file__).parents[2]
    done = subprocess.run(PARSE, input=lines.encode(), stdout=subprocess.PIPE, cwd=root, check=True)
    return [line.startswith(b"ok") for line in done.stdout.splitlines()]


def bash_accepts(command: str) -> bool:
    done = subprocess.run(["bash", "--norc", "-n", "-c", "--", command], capture_output=True, env={}, check=False)
    # An error inside `[[ ]]` is reported, but leaves the status at zero.
    return done.returncode == 0 and all(b"warning:" in line for line in done.stderr.splitlines()[:1])


def compare(commands: list[str]) -> int:
    """Prints the differences, and gives the number of commands that toolgate parses and bash does not."""
    commands = sorted({command for command in commands if "\0" not in command}, key=lambda text: (len(text), text))
    failed = stricter = 0
    for command, accepted in zip(commands, toolgate_accepts(commands), strict=True):
        if accepted != bash_accepts(command):
            print(f"only {'toolgate' if accepted else 'bash'} parses {json.dumps(command)}")
            failed += accepted
            stricter += not accepted
    print(f"{len(commands)} commands; {stricter} that bash parses are refused, which is safe")
    print(f"{len(commands) - failed} passed, {failed} failed")
    return failed
