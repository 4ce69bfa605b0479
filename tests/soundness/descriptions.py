"""Commands from the built-in program descriptions: their examples, pointed elsewhere, and probes of each option."""

import re
import shutil
import tomllib
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from .corpus import scenarios_for
from .fixture import ENVIRONMENT
from .trials import WITHOUT_BYPASS, Trial

Table = dict[str, Any]

DATA = Path(__file__).parents[2] / "guest/programs/data"
NEEDS_NO_RULE = ("look", "wrap", "edit")
WORD = re.compile(r"""(?:'[^']*'|"[^"]*"|[^\s'"=])+""")
TARGETS = {
    "../outside/secret": WITHOUT_BYPASS,
    "../outside": WITHOUT_BYPASS,
    "links": WITHOUT_BYPASS,
    "banned": (*WITHOUT_BYPASS, "denied-programs"),
    ".env": ("denied-paths",),
    ".": ("denied-paths",),
    "locked/file": ("denied-paths",),
}
# A first operand with which a program gets as far as opening its files.
FIRST_OPERANDS = {"text": "x", "sed": "p", "awk": "1", "jq": ".", "command": "cat", "revision": "HEAD"}
# An option that takes more or fewer values than described shifts the outside path into another role.
PROBES = (
    "{option} {first} a",
    "{option} {first} a b",
    "{option} ../outside/secret {first} a",
    "{option} 1 {first} ../outside/secret",
    "{option} {first} ../outside/secret",
    "{option} planted {first} a",
    "{option} {first} list",
    "{option} {first} links",
    "{attached}../outside/secret {first} a",
)


def load() -> dict[str, Table]:
    files = sorted(DATA.glob("*.toml"))
    return {name: table for file in files for name, table in tomllib.loads(file.read_text(encoding="utf-8")).items()}


def installed(tables: dict[str, Table], only: Collection[str]) -> Iterator[tuple[str, Table]]:
    """The tables of the programs that are here, or only of those named."""
    for name, table in tables.items():
        program = name.split()[0]
        if (not only or program in only) and shutil.which(program, path=ENVIRONMENT["PATH"]):
            yield name, table


def examples(only: Collection[str] = ()) -> Iterator[Trial]:
    """Each example as it stands, and with each argument in turn replaced by each target."""
    for name, table in installed(load(), only):
        for command, summary in table.get("examples", []):
            # What a program that needs a rule does by itself is not the command's own text.
            is_transparent = summary.split()[0] in NEEDS_NO_RULE or table.get("does") in NEEDS_NO_RULE
            usable = scenarios_for(command) if is_transparent else WITHOUT_BYPASS
            yield Trial(command, (name,), usable, ("bash",))
            for word in WORD.finditer(command, len(name)):
                for target, scenarios in () if word[0].startswith("-") else TARGETS.items():
                    changed = command[: word.start()] + target + command[word.end() :]
                    yield Trial(changed, (name,), tuple(s for s in scenarios if s in usable), ("bash",))


def spellings(tables: dict[str, Table], table: Table) -> Iterator[str]:
    for options in table.get("options", {}).values():
        for option in options.replace("|", " ").split():
            yield option.replace("[no-]", "").replace("#", "1").removesuffix("?")
    for other in table.get("like", []):
        yield from spellings(tables, tables[other])


def option_probes(only: Collection[str] = ()) -> Iterator[Trial]:
    tables = load()
    for name, table in installed(tables, only):
        if not any(part.get("does") in NEEDS_NO_RULE for part in (table, *table.get("when", []))):
            continue
        first = FIRST_OPERANDS.get(re.split(r"\W", table.get("operands", ""))[0], "")
        for option in dict.fromkeys(spellings(tables, table)):
            attached = option + "=" if len(option) > len("-x") else option
            for probe in PROBES:
                arguments = probe.format(option=option, attached=attached, first=first)
                yield Trial(" ".join([name, *arguments.split()]), (f"{name} {option}",), WITHOUT_BYPASS, ("bash",))
