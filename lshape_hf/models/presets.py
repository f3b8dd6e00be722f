"""From a variant, a preset and overrides to a recipe. One preset may serve a study of unlike learners."""

from collections.abc import Collection, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from lshape_hf.errors import InputError, unknown_name
from lshape_hf.models.options import Options
from lshape_hf.models.registry import Learner, find_learner, learners
from lshape_hf.models.starts import find_start
from lshape_hf.settings import read_yaml
lazy from lshape_hf.paradigms.items import Item

_ABILITIES = {"score candidates": "score", "be saved": "to_folder", "explain": "explanations"}


def is_named_preset(preset: str) -> bool:
    """Whether some learner has it, as opposed to a file of the user's."""
    return any(preset in learner.inflector.Options.preset_names() for learner in learners())


def _unknown_preset(kind: str, name: str, where: object = "") -> InputError:
    names = {name for learner in learners() for name in learner.inflector.Options.preset_names()}
    return unknown_name(kind, name, sorted(names), where)


def chosen_preset(learner: Learner, asked: str | None, items: Sequence[Item] = ()) -> str | None:
    """A learner takes its usual preset in place of one that only other learners have."""
    if asked and (asked in learner.inflector.Options.preset_names() or not is_named_preset(asked)):
        return asked
    return learner.inflector.usual_preset(items)


def own_share(learner: Learner, options: Mapping[str, Any], beside: Collection[Learner] = ()) -> dict[str, Any]:
    """Options meant for several learners, less those that only others have. A misspelt one stays, to be refused."""
    return {
        name: value
        for name, value in options.items()
        if name in learner.inflector.Options.model_fields
        or not any(name in other.inflector.Options.model_fields for other in chain(beside, learners()))
    }


def _preset_options(learner: Learner, preset: str | None) -> dict[str, Any]:
    """A user's file starts from the preset named as its `base`, or else from the usual one."""
    if preset is None:
        return {}
    declared = learner.inflector.Options
    is_own = preset in declared.preset_names()
    if not (path := Path(declared.presets or "", f"{preset}.yaml") if is_own else Path(preset)).is_file():
        raise _unknown_preset("preset or file", preset)
    options = read_yaml(path)
    if (base := options.pop("base", None)) is not None and not is_named_preset(base):
        raise _unknown_preset("base", str(base), path)
    by_variant = options.pop("variants", {})
    if not isinstance(by_variant, dict) or not all(isinstance(own, dict) for own in by_variant.values()):
        raise InputError("`variants` must map each variant's name to its own options", path)
    for name in by_variant:
        if not any(name == other.name for other in learners()):
            raise unknown_name("variant", name, [other.name for other in learners()], path)
    inherited = _preset_options(learner, base if is_own else chosen_preset(learner, base))
    return declared.overridden(inherited, own_share(learner, options) | by_variant.get(learner.name, {}))


def resolve_recipe(
    variant: str, preset: str | None = None, overrides: Mapping[str, Any] = frozendict(), items: Sequence[Item] = ()
) -> Any:
    """The variant's options, then the preset's, then the overrides. `items` decide which preset is the usual one."""
    learner = find_learner(variant)
    declared: type[Options] = learner.inflector.Options
    preset = chosen_preset(learner, preset, items)
    options = declared.overridden({**learner.variant.options, **_preset_options(learner, preset)}, overrides)
    if options and not declared.model_fields:
        raise InputError(f"{learner.name} has no option {next(iter(options))!r}")
    if options.get("init_from") and "init_from" in declared.model_fields:
        own = learner.inflector.variant_for(find_start(str(options["init_from"])))
        if own not in (None, learner.name):
            raise InputError(
                f"is of the variant {own}, not {learner.name}; leave the variant out", options["init_from"]
            )
    return declared.parse(options, "" if preset in declared.preset_names() else preset)


def described(learner: Learner, preset: str | None = None) -> dict[str, Any]:
    """A learner with the options of a preset, by default its usual one. One that the user must give has no default."""
    inflector, declared = learner.inflector, learner.inflector.Options
    usual = {**learner.variant.options, **_preset_options(learner, chosen_preset(learner, preset))}
    needed = {name for name, field in declared.model_fields.items() if field.is_required()}.difference(usual)
    defaults = (declared.model_construct(**usual) if needed else declared.parse(usual)).model_dump(mode="json")
    return {
        "name": learner.name,
        "description": learner.variant.description,
        "abilities": [ability for ability, method in _ABILITIES.items() if inflector.defines(method)],
        "presets": declared.preset_names(),
        "options": {
            name: {"default": defaults.get(name), "description": " ".join((field.description or "").split())}
            for name, field in declared.model_fields.items()
        },
    }
