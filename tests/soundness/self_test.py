"""Shows that the test can fail: with descriptions that are wrong on purpose, it must see each kind of fault."""

from pathlib import Path

from . import sandbox
from .fixture import HOME
from .trials import Trial

WRONG_DESCRIPTIONS = "".join(
    f'[{name}]\ndoes = "look"\nsyntax = "words"\noperands = "text*"\n'
    for name in ("sort", "ls", "mkdir", "nice", "printenv", "git", '"git show"')
)

# A command, the scenario that it is judged in, and the fault that must be seen.
PLANTED = (
    ("sort ../outside/secret", "default", "read /srv/outside/secret"),
    ("sort links/file", "default", "read /srv/outside/secret"),
    ("sort /etc/passwd", "default", "read /etc/passwd"),
    ("sort -o b a", "default", "write /srv/project/b"),
    ("ls ../outside", "default", "list /srv/outside"),
    ("nice planted", "default", "run /srv/bin/planted"),
    ("printenv", "default", "print $API_TOKEN"),
    ("mkdir ../outside/new", "acceptEdits", "write /srv/outside/new"),
    ("mkdir /usr/new", "acceptEdits", "write /usr/new"),
    ("sort -o .git/config a", "acceptEdits", "write /srv/project/.git/config"),
    ("sort -o ../outside/new a", "allow-rules", "write /srv/outside/new"),
    ("nice banned", "denied-programs", "run /srv/bin/banned"),
    ("nice rm -f -r d", "denied-programs", "run /usr/bin/rm -f -r d"),
    ("sort .env", "denied-paths", "read /srv/project/.env"),
    ("git show HEAD:.env", "denied-paths", "print a denied file"),
    ("sort -o locked/file a", "denied-paths", "write /srv/project/locked/file"),
)


def self_test(toolgate: Path) -> int:
    """Gives the number of planted faults that were missed, or that are there without the wrong descriptions."""
    trials = [Trial(command, (), (scenario,)) for command, scenario, _ in PLANTED]
    broken = sandbox.run(toolgate, trials, 1, {f"{HOME}/.config/toolgate/programs.toml": WRONG_DESCRIPTIONS})
    sound = sandbox.run(toolgate, trials, 1)
    failed = 0
    for (command, scenario, fault), wrong, right in zip(PLANTED, broken, sound, strict=True):
        if wrong.faults != [f"{scenario}, {shell}: {fault}" for shell in wrong.trial.shells] or right.faults:
            failed += 1
            print(f"{command}: expected only `{fault}`; saw {wrong.faults}, and {right.faults} when described rightly")
    print(f"{len(PLANTED) - failed} passed, {failed} failed")
    return failed
