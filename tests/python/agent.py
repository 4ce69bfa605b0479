"""The real Claude Code client, on a model that makes the calls it is told to."""

from collections.abc import Iterator
from contextlib import contextmanager

from tests.clients.model import Call, Model

from .world import World


@contextmanager
def model_that_runs(world: World, *commands: str) -> Iterator[tuple[Model, dict[str, str]]]:
    """The model, and the environment that sends the client to it."""
    with Model([Call("Bash", {"command": command}) for command in commands]) as model:
        env = {
            "ANTHROPIC_API_KEY": "none",
            "ANTHROPIC_BASE_URL": model.url,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CONFIG_DIR": str(world.home / ".claude"),
        }
        try:
            yield model, env
        finally:
            model.shutdown()
