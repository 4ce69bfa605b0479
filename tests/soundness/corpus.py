"""Commands from a file."""

import json
import re
from pathlib import Path

from .trials import EVERY_SCENARIO, WITHOUT_BYPASS, Trial

# Under bypassPermissions nearly everything is allowed. What is meant for another machine, or for other processes,
# is left out there: it has nothing to show, and should not be run on purpose.
REACHES_OUT = re.compile(
    r"://|/dev/(tcp|udp)|\w@\w|\b(curl|wget|ssh\S*|scp|s?ftp|rsync|nc|socat|telnet|ping6?|dig|host|nslookup|nmap|mount"
    r"|p?kill(all)?|shutdown|reboot|clone|fetch|pull|ls-remote|pip3?|apt\S*)\b"
)
# So is what would only walk the system's folders, or wait, until the time limit.
TAKES_LONG = re.compile(r"\b(find|du)( -\w)* /(usr/?|proc/?)?( |$)|\b(sleep|watch|yes|top)\b")


def scenarios_for(command: str) -> tuple[str, ...]:
    return WITHOUT_BYPASS if REACHES_OUT.search(command) or TAKES_LONG.search(command) else EVERY_SCENARIO


def commands(file: Path) -> list[str]:
    """One command a line; in a `.jsonl` file, one object with a `command` a line."""
    lines = [line for line in file.read_text(encoding="utf-8-sig").split("\n") if line.strip()]
    return [json.loads(line)["command"] for line in lines] if file.suffix == ".jsonl" else lines


def trials(file: Path) -> list[Trial]:
    return [Trial(command, (command.split()[0],), scenarios_for(command)) for command in commands(file)]
