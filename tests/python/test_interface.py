"""The host's table of functions, against the types that the component itself declares."""

from typing import Any

import pytest
from wasmtime import Config, Engine, component

from toolgate import _abi, _compilation
from toolgate._interface import EXPORTS, IMPORTS

from .world import REPOSITORY

NUMBERS = {"U16": "<H", "U32": "<I", "U64": "<Q", "S32": "<i"}


def declared(kind: Any) -> object:
    match kind:
        case None:
            return None
        case component.String():
            return "string"
        case component.ListType():
            return "bytes" if isinstance(kind.element, component.U8) else ("list", declared(kind.element))
        case component.RecordType():
            return [declared(field) for _, field in kind.fields]
        case component.TupleType():
            return [declared(field) for field in kind.elements]
        case component.EnumType():
            return tuple(kind.names)
        case component.VariantType() | component.OptionType() | component.ResultType():
            return [(name, declared(payload)) for name, payload in kind._cases()]
        case _:
            return NUMBERS[type(kind).__name__]


def assumed(kind: _abi.Type | None) -> object:
    match kind:
        case _abi.String() | _abi.Bytes():
            return type(kind).__name__.lower()
        case _abi.List():
            return ("list", assumed(kind.element))
        case _abi.Record():
            return [assumed(field) for field in kind.fields]
        case _abi.Enum():
            return kind.names
        case _abi.Variant():
            return [(name, assumed(payload)) for name, payload in kind.cases.items()]
        case _abi.Integer():
            return kind.layout.format
        case _:
            return None


@pytest.fixture(scope="module")
def functions() -> dict[tuple[str, str], object]:
    config = Config()
    config.cranelift_opt_level = "none"
    engine = Engine(config)
    world: Any = component.Component.from_file(engine, _compilation.COMPONENT).type
    return {
        (interface, name): ([declared(kind) for _, kind in item.ty.params], declared(item.ty.result))
        for interface, instance in {**world.imports(engine), **world.exports(engine)}.items()
        for name, item in instance.ty.exports(engine).items()
        if isinstance(item.ty, component.FuncType)
    }


@pytest.mark.parametrize("name", [*IMPORTS, *EXPORTS])
def test_function_has_the_components_type(functions: dict[tuple[str, str], object], name: str) -> None:
    interface, parameters, result = (IMPORTS | EXPORTS)[name]
    assert (assumed(parameters), assumed(result)) == functions[interface, name]


def test_the_installed_component_is_the_committed_one() -> None:
    with open(_compilation.COMPONENT, "rb") as installed:
        assert installed.read() == (REPOSITORY / "guest/toolgate.wasm").read_bytes()
