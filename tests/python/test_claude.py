"""The adapters, in the real Claude Agent SDK and on their own."""

import asyncio
import json
from typing import Any

import pytest
from claude_agent_sdk import (
    CanUseTool,
    ClaudeAgentOptions,
    ClaudeSDKClient,
    HookMatcher,
    PermissionResult,
    PermissionResultAllow,
    PermissionResultDeny,
    ToolPermissionContext,
)

from toolgate import Decision, Gate, HookOutput, Limits
from toolgate.claude import Approval, can_use_tool, pre_tool_use

from .agent import model_that_runs
from .test_hooks import allows, with_hook
from .world import Json, World, bash, permissions


def run_agent(world: World, commands: list[str], **options: Any) -> str:
    """What the model was told in the end."""

    async def converse(env: dict[str, str]) -> None:
        settings = {"permission_mode": "default", "setting_sources": [], **options}
        async with ClaudeSDKClient(ClaudeAgentOptions(cwd=world.project, env=env, **settings)) as client:
            await client.query("Go.")
            async for _ in client.receive_response():
                pass

    with model_that_runs(world, *commands) as (model, env):
        asyncio.run(asyncio.wait_for(converse(env), 300))
        assert len(model.turns) == len(commands) + 1
        return json.dumps(model.turns[-1]["messages"])


def hooked(gate: Gate) -> dict[str, list[HookMatcher]]:
    return {"PreToolUse": [HookMatcher(hooks=[pre_tool_use(gate)])]}


def made(world: World) -> set[str]:
    return {path.name for path in world.project.iterdir()} - {".git"}


@pytest.mark.usefixtures("offline")
def test_both_adapters_in_the_sdk(world: World) -> None:
    gate = world.gate(settings=permissions(allow=["Bash(touch:*)"], deny=["Bash(echo:*)"]))
    replies: list[Approval] = ["once", "no", "always"]
    asked: list[str] = []

    async def ask(decision: Decision, _tool_name: str, tool_input: Json) -> Approval:
        assert decision.session, "the hook passes the session on"
        asked.append(tool_input["command"])
        return replies.pop(0)

    commands = [
        "touch covered",
        "/bin/echo never",
        "mkdir once",
        "mkdir no",
        "mkdir always",
        "mkdir always && touch again",
    ]
    told = run_agent(world, commands, hooks=hooked(gate), can_use_tool=can_use_tool(gate, ask=ask))
    assert asked == ["mkdir once", "mkdir no", "mkdir always"]
    assert made(world) == {"covered", "once", "always"}
    assert "Bash(echo:*)" in told
    assert "The user declined" in told


@pytest.mark.usefixtures("offline")
def test_can_use_tool_alone_in_the_sdk(world: World) -> None:
    def ask(*_: object) -> Approval:
        raise EOFError("the terminal is closed")

    gate = world.gate(settings=permissions(allow=["Bash(touch:*)"]))
    told = run_agent(world, ["mkdir asked", "touch covered"], can_use_tool=can_use_tool(gate, ask=ask))
    assert made(world) == {"covered"}
    assert "the terminal is closed" in told


@pytest.mark.usefixtures("offline")
def test_the_hook_holds_a_deny_and_a_trap_against_the_clients_own_allow(world: World) -> None:
    gate = world.gate(settings=permissions(deny=["Bash(mkdir:*)"]), limits=Limits(instructions=3_000_000))
    commands = ["env mkdir denied", f"touch trapped{' trapped' * 1200}", "touch served"]
    told = run_agent(world, commands, hooks=hooked(gate), allowed_tools=["Bash"])
    assert made(world) == {"served"}
    assert "instructions" in told


def answer(callback: CanUseTool, command: str, **prompt: Any) -> PermissionResult:
    async def main() -> PermissionResult:
        return await callback("Bash", {"command": command}, ToolPermissionContext(**prompt))

    return asyncio.run(main())


def test_only_a_clear_yes_approves(world: World) -> None:
    unclear: Any = lambda *_: True  # noqa: E731
    for ask, cause in [(None, "Nobody is there"), (unclear, "once, always or no")]:
        result = answer(can_use_tool(world.gate(), ask=ask), "make")
        assert isinstance(result, PermissionResultDeny)
        assert cause in result.message


def test_a_call_that_the_client_wants_a_person_to_see_is_not_allowed_for_them(world: World) -> None:
    callback = can_use_tool(world.gate())
    assert [answer(callback, "ls", auto_mode_unchecked=each).behavior for each in (False, True)] == ["allow", "deny"]


def test_a_hooks_rewrite_is_passed_on_and_its_rules_are_kept(world: World) -> None:
    rewritten = {"command": "cargo test --offline"}
    rules = [{"toolName": "Bash", "ruleContent": "cargo test:*"}]
    update = {"type": "addRules", "rules": rules, "behavior": "allow", "destination": "session"}
    output = HookOutput(0, allows(updatedInput=rewritten, updatedPermissions=[update]))
    gate = world.gate(settings=with_hook("unused"), hooks=lambda _: output)
    assert answer(can_use_tool(gate), "cargo test") == PermissionResultAllow(updated_input=rewritten)
    assert bash(gate, "cargo test").code == "covered"
