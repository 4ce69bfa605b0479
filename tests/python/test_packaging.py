"""The package as it is distributed, away from the repository."""

import sys
import zipfile

from .world import REPOSITORY, World


def test_a_wheel_built_from_the_source_archive_decides(world: World) -> None:
    world.run(sys.executable, "-m", "build", "--no-isolation", "--outdir", world.root, REPOSITORY / "host/python")
    [wheel], site = world.root.glob("*.whl"), world.root / "site"
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(site)
    assert (site / "toolgate/py.typed").exists()
    assert (site / "toolgate/toolgate.wasm").read_bytes() == (REPOSITORY / "guest/toolgate.wasm").read_bytes()
    for name in ("LICENSE-APACHE", "LICENSE-MIT", "NOTICE"):
        [packed] = site.glob(f"*.dist-info/licenses/{name}")
        assert packed.read_bytes() == (REPOSITORY / name).read_bytes()
    program = "import toolgate; print(toolgate.__path__[0], toolgate.Gate().check('Bash', {'command': 'ls'}).verdict)"
    assert world.python(program, PYTHONPATH=str(site)) == f"{site}/toolgate allow\n"
