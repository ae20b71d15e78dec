"""All that interface.json lists was released, and must still be there. Additions are free."""

import argparse
import dataclasses
import importlib
import inspect
import json
from pathlib import Path

import pytest
from pydantic import TypeAdapter

import wordpin
from wordpin.cli.main import build_parser
from wordpin.pipeline.params import Params, load_params

HERE = Path(__file__).parent
RELEASES = {
    release: json.loads((HERE / folder / "interface.json").read_text(encoding="utf-8"))
    for release, folder in {"0.1.0": ".", "0.2.0": "version_2"}.items()
}
POSITIONAL = ("POSITIONAL_ONLY", "POSITIONAL_OR_KEYWORD")


@pytest.fixture(params=RELEASES)
def interface(request):
    return RELEASES[request.param]


def each_in(*keys):
    """Pairs of a release's name and one of its entries under those keys."""
    return [(release, name) for release, interface in RELEASES.items() for key in keys for name in interface[key]]


def commands():
    """For each command, its flags by name, and its positional arguments by number."""
    (chooser,) = (action for action in build_parser()._actions if isinstance(action, argparse._SubParsersAction))
    return {name: arguments_of(parser) for name, parser in chooser.choices.items()}


def arguments_of(parser):
    positional = [action for action in parser._actions if not action.option_strings]
    actions = {str(number): action for number, action in enumerate(positional, start=1)}
    actions |= {flag: action for action in parser._actions for flag in action.option_strings}
    return {
        name: {
            "takes_value": action.nargs != 0,
            "repeats": isinstance(action, argparse._AppendAction),
            "required": action.required,
            "choices": list(action.choices or []),
        }
        for name, action in actions.items()
    }


def params_keys():
    """Each key's dotted path, with * for a name of the user's, and the values it is limited to, if any."""
    schema, keys = TypeAdapter(Params).json_schema(), {}

    def visit(node, path):
        if "$ref" in node:
            node = schema["$defs"][node["$ref"].rpartition("/")[2]]
        if path:
            keys.setdefault(".".join(path), []).extend([node["const"]] if "const" in node else node.get("enum", []))
        for option in (*node.get("anyOf", []), *node.get("oneOf", [])):
            visit(option, path)
        for key, child in node.get("properties", {}).items():
            visit(child, (*path, key))
        if isinstance(child := node.get("additionalProperties"), dict):
            visit(child, (*path, "*"))

    visit(schema, ())
    return keys


def named(path):
    module, _, name = path.partition(":")
    found = importlib.import_module(module)
    for part in name.split("."):
        found = getattr(found, part)
    return found


def parameters_of(function):
    return [
        {"name": name, "kind": each.kind.name} | ({} if each.default is each.empty else {"default": each.default})
        for name, each in inspect.signature(function).parameters.items()
    ]


@pytest.mark.parametrize(("release", "command"), each_in("commands"))
def test_a_command_keeps_its_arguments(release, command):
    released, now = RELEASES[release]["commands"][command], commands()[command]
    assert released
    assert not released.keys() - now.keys()
    for name, then in released.items():
        assert now[name]["takes_value"] == then["takes_value"], name
        assert now[name]["repeats"] or not then["repeats"], name
        assert not now[name]["choices"] or set() < set(then["choices"]) <= set(now[name]["choices"]), name
    for name, argument in now.items():
        assert not argument["required"] or released.get(name, {}).get("required"), f"{name} has become required"


def test_params_keep_their_keys_and_choices(interface):
    released, now = interface["params"], params_keys()
    assert released
    assert not released.keys() - now.keys()
    for key, choices in released.items():
        assert not now[key] or set() < set(choices) <= set(now[key]), key


@pytest.mark.parametrize(("release", "name"), each_in("params_files"))
def test_released_params_still_load(release, name, tmp_path):
    """With no key that may be left out, with every key, and as `wordpin init` gave them."""
    content = RELEASES[release]["params_files"][name]
    (tmp_path / "params.yaml").write_text(json.dumps(content))
    assert load_params(tmp_path / "params.yaml").active == content["active"]


def test_a_request_keeps_its_keys(generator_of_version_1, interface):
    request = interface["request"]
    (answer,) = generator_of_version_1.answer([request])
    assert answer.keys() >= set(interface["answer_keys"])
    assert len(answer["sentences"]) == request["n"]
    assert answer["sentences"][0].keys() >= set(interface["sentence_fields"])
    assert answer["sentences"][0]["receipt"].keys() >= set(interface["receipt_keys"])


def test_the_public_names_stay(interface):
    assert set() < set(interface["all"]) <= set(wordpin.__all__)
    assert all(inspect.isclass(getattr(wordpin, name)) for name in interface["all"])
    assert {field.name for field in dataclasses.fields(wordpin.Sentence)} >= set(interface["sentence_fields"])
    assert issubclass(wordpin.ShortfallWarning, UserWarning)


@pytest.mark.parametrize(("release", "path"), each_in("signatures", "entry_points"))
def test_a_released_call_still_fits(release, path):
    released = (RELEASES[release]["signatures"] | RELEASES[release]["entry_points"])[path]
    now = {each["name"]: (place, each) for place, each in enumerate(parameters_of(named(path)))}
    for place, then in enumerate(released):
        place_now, each = now.pop(then["name"])
        assert each["kind"] in (then["kind"], "POSITIONAL_OR_KEYWORD"), then
        assert place_now == place or then["kind"] not in POSITIONAL, then
        assert "default" not in then or each.get("default", ...) == then["default"], then
    assert not [name for name, (_, each) in now.items() if "default" not in each and "VAR_" not in each["kind"]]


def test_retrain_is_still_the_flow_that_deployments_name(interface):
    assert named("wordpin.operations.retrain:retrain").name == interface["retrain_flow"]


def test_the_routes_stay(server):
    released, now = RELEASES["0.2.0"]["routes"], server.call("/openapi.json")[1]["paths"]
    assert released.keys() == {"/v1/generate", "/healthz"}
    assert all(set(methods) <= now[path].keys() for path, methods in released.items())
    status, reply = server.generate(words="music", n=1)
    assert status == 200 and reply["results"][0].keys() >= set(RELEASES["0.2.0"]["answer_keys"])
    assert reply["results"][0]["sentences"][0].keys() >= set(RELEASES["0.2.0"]["sentence_fields"])
    assert server.call("/healthz")[1]["model"] == reply["results"][0]["sentences"][0]["receipt"]["model"]
