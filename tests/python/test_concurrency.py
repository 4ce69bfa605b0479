"""One gate, shared by threads, tasks and forked processes."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

from .world import World, bash, permissions

VERDICTS = {"cat a/b": "allow", "make": "ask", "rm a": "deny"}
CALLS = list(enumerate(list(VERDICTS) * 300))
EXPECTED = [(number, VERDICTS[command]) for number, command in CALLS]
SETTINGS = permissions(deny=["Bash(rm:*)"])


def test_threads_get_their_own_answers(world: World) -> None:
    gate = world.gate(settings=SETTINGS)
    with ThreadPoolExecutor(16) as pool:
        decisions = pool.map(lambda call: bash(gate, call[1], id=call[0]), CALLS)
    assert [(decision.id, decision.verdict) for decision in decisions] == EXPECTED


def test_tasks_get_their_own_answers(world: World) -> None:
    gate = world.gate(settings=SETTINGS)

    async def main() -> list[tuple[int, str]]:
        checks = (gate.check_async("Bash", {"command": command}, id=number) for number, command in CALLS)
        return [(decision.id, decision.verdict) for decision in await asyncio.gather(*checks)]

    assert asyncio.run(main()) == EXPECTED


def test_a_rule_holds_as_soon_as_it_is_added_and_none_is_lost(world: World) -> None:
    gate, commands = world.gate(), [f"cat file-{number}" for number in range(100)]

    def deny(command: str) -> str:
        gate.add_session_rules(deny=[f"Bash({command})"])
        return bash(gate, command).verdict

    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(deny, commands)) == {"deny"}
        assert set(pool.map(lambda command: bash(gate, command).verdict, commands)) == {"deny"}


def test_a_forked_process_keeps_the_gate_and_can_make_more(world: World) -> None:
    program = f"""
import os
from toolgate import Gate
gate = Gate(settings={SETTINGS})
if os.fork():
    os.wait()
print(*(each.check("Bash", {{"command": "rm a"}}).verdict for each in (gate, Gate())))
"""
    assert world.python(program) == "deny ask\n" * 2
