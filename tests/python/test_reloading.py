"""No verdict is stale, however soon it follows a change."""

import json
import os
import time
from pathlib import Path

import pytest

from toolgate import Gate

from .world import World, bash, brief, permissions

ALLOW, DENY = '{"permissions": {"allow": ["Bash(make)"]}}', '{"permissions": {"deny":  ["Bash(make)"]}}'


def settled(gate: Gate) -> str:
    """The verdict once the files are old enough for the gate to rely on their times."""
    time.sleep(0.05)
    return bash(gate, "make").verdict


@pytest.mark.parametrize("name", ["~/.claude/settings.json", ".claude/settings.json", ".claude/settings.local.json"])
def test_a_file_appears_changes_and_goes(world: World, name: str) -> None:
    gate, file = world.gate(), Path(name.replace("~", str(world.home)))
    assert settled(gate) == "ask"
    file = world.write(file, ALLOW)
    assert [bash(gate, "make").verdict, settled(gate)] == ["allow", "allow"]
    before = file.stat()
    world.write(file, DENY)
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert [bash(gate, "make").verdict, settled(gate)] == ["deny", "deny"]
    file.unlink()
    assert bash(gate, "make").verdict == "ask"


def test_changes_within_one_tick_of_the_clock(world: World) -> None:
    gate = world.gate()
    for text, verdict in [(ALLOW, "allow"), (DENY, "deny")] * 100:
        world.write(world.user_settings, text)
        assert bash(gate, "make").verdict == verdict
        assert f'"{verdict}"' in gate.hook("claude", world.hook_event("make")).stdout


def test_a_link_is_pointed_at_an_older_file(world: World) -> None:
    files = [world.write("allow.json", ALLOW), world.write("deny.json", DENY)]
    world.place(world.user_settings).symlink_to(files[0])
    gate = world.gate()
    assert settled(gate) == "allow"
    world.user_settings.unlink()
    world.user_settings.symlink_to(files[1])
    assert bash(gate, "make").verdict == "deny"


def test_trust_is_withdrawn(world: World) -> None:
    gate = world.gate()
    world.write(".claude/settings.json", ALLOW)
    assert settled(gate) == "allow"
    world.write(world.home / ".claude.json", {})
    assert bash(gate, "make").verdict == "ask"


def test_without_watching_it_takes_a_reload_which_keeps_session_rules(world: World) -> None:
    gate = world.gate(watch=False)
    gate.add_session_rules(allow=["Bash(npm test)"])
    world.write(world.user_settings, DENY)
    assert settled(gate) == "ask"
    gate.reload()
    assert [bash(gate, command).verdict for command in ("make", "npm test")] == ["deny", "allow"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_as_an_editor_saves_it(world: World, encoding: str) -> None:
    text = json.dumps(permissions(deny=["Bash(make)"]), indent=2).replace("\n", "\r\n")
    world.place(world.user_settings).write_bytes(text.encode(encoding))
    assert brief(bash(world.gate(), "make")) == "deny deny-rule"
