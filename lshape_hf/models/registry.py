"""Every learner by name: ours, those of installed packages, and a class in a file of the user's."""

import hashlib
import inspect
import logging
import re
import sys
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path
from pkgutil import resolve_name
from typing import Any
lazy from importlib.metadata import entry_points

from lshape_hf.errors import InputError, unknown_name
lazy from lshape_hf.models.inflector import Inflector
lazy from lshape_hf.models.options import Variant
lazy from lshape_hf.paradigms.data import DataSpec
lazy from lshape_hf.settings import LEARNER_FILE

# Kind → class. A learner's module imports torch lazily, since finding a variant may open each of them.
BUILT_IN = {
    "transformer": "lshape_hf.models.transformer.inflector:TransformerInflector",
    "analogy": "lshape_hf.models.analogy.inflector:AnalogyInflector",
    "rules": "lshape_hf.models.rules.inflector:RulesInflector",
    "gcm": "lshape_hf.models.gcm.inflector:GcmInflector",
    "graded": "lshape_hf.models.graded.inflector:GradedInflector",
    "ldl": "lshape_hf.models.ldl.inflector:LdlInflector",
    "modular": "lshape_hf.models.modular.inflector:ModularInflector",
    "fine-tuned": "lshape_hf.models.pretrained.fine_tuned:FineTunedInflector",
    "prompted": "lshape_hf.models.pretrained.prompted:PromptedInflector",
}
DEFAULT_VARIANT = "copy"
ENTRY_POINTS = "lshape_hf.learners"
_RUN_OPTIONS = ("variant", "name", "preset", "seed", "out", "overwrite")
"""With the data options, these stand among a learner's own in a study file and in `fit`."""
_registered: dict[str, type[Inflector]] = {}
_files: dict[type[Inflector], str] = {}
logger = logging.getLogger(__name__)


class Learner:
    def __init__(self, name: str, inflector: type[Inflector], variant: Variant) -> None:
        self.name, self.inflector, self.variant = name, inflector, variant

    @property
    def file(self) -> str | None:
        """The `FILE.py:Class` that another process must register to know this learner."""
        return _files.get(self.inflector)

    @property
    def code_digest(self) -> str | None:
        """Of the file that defines an outsider's class, so that a run of its earlier code is not taken for this one."""
        if self.inflector.kind in BUILT_IN:
            return None
        file = Path(getattr(sys.modules.get(self.inflector.__module__), "__file__", None) or "")
        return hashlib.sha256(file.read_bytes()).hexdigest()[:16] if file.is_file() else None


def _require_learner(found: Any, where: object) -> type[Inflector]:
    if not (isinstance(found, type) and issubclass(found, Inflector)):
        raise InputError("is not a subclass of lshape_hf.Inflector", where)
    if inspect.isabstract(found):
        raise InputError(f"lacks the method {min(found.__abstractmethods__)}", where)
    if not inspect.ismethod(found.fit):
        raise InputError("needs @classmethod above fit, which returns the fitted learner", where)
    if not (found.defines("answer") or found.defines("predict")):
        raise InputError("lacks the method answer, or predict", where)
    if taken := found.Options.model_fields.keys() & {*DataSpec.model_fields, *_RUN_OPTIONS}:
        raise InputError(f"has an option {min(taken)}, as every run does; give it another name", where)
    return found


def register(learner: type[Inflector]) -> str:
    """Let this process train a class and open its checkpoints. Returns its name."""
    kind = _require_learner(learner, getattr(learner, "__name__", learner)).kind
    if any(kind in (ours.name, ours.inflector.kind) and learner is not ours.inflector for ours in _built_in()):
        raise InputError(f"a built-in learner is named {kind}; give the class another name")
    _registered[kind] = learner
    return kind


@cache
def _run_file(path: Path, content: bytes) -> Any:
    spec = spec_from_file_location(f"_lshape_learner_{hashlib.sha256(bytes(path)).hexdigest()[:16]}", path)
    assert spec is not None
    module = sys.modules[spec.name] = module_from_spec(spec)
    sys.path.append(str(path.parent))  # It may import the modules beside it, as a script may.
    exec(compile(content, path, "exec"), vars(module))
    return module


def register_file(name: str) -> type[Inflector]:
    """Run the file of `FILE.py:Class`, and register the class."""
    if not (parts := re.fullmatch(LEARNER_FILE, name)):
        raise InputError(f"{name!r} should look like FILE.py:Class")
    if not (path := Path(parts["file"]).expanduser().resolve()).is_file():
        raise InputError("does not exist", parts["file"])
    members = vars(_run_file(path, path.read_bytes()))
    if parts["name"] not in members:
        classes = [key for key, member in members.items() if isinstance(member, type)]
        raise unknown_name("class", parts["name"], classes, parts["file"])
    register(learner := _require_learner(members[parts["name"]], name))
    _files[learner] = f"{path}:{parts['name']}"
    return learner


def _installed(kind: str) -> type[Inflector] | None:
    for entry in entry_points(group=ENTRY_POINTS, name=kind):
        try:
            learner = _require_learner(entry.load(), entry.value)
        except (ImportError, AttributeError) as error:
            raise InputError(f"the installed learner {kind} cannot be imported ({error})") from error
        learner.kind = kind
        return learner
    return None


def inflector_class(kind: str) -> type[Inflector] | None:
    """The class that a checkpoint's kind stands for. The kind is only ever looked up, never imported."""
    return resolve_name(BUILT_IN[kind]) if kind in BUILT_IN else _registered.get(kind) or _installed(kind)


def _variants_of(inflector: type[Inflector]) -> list[Learner]:
    summary = (inspect.getdoc(inflector) or "").partition("\n\n")[0] if inflector.__doc__ else ""
    variants = vars(inflector).get("variants") or {inflector.kind: Variant(" ".join(summary.split()))}
    return [Learner(name, inflector, variant) for name, variant in variants.items()]


def _built_in() -> Iterator[Learner]:
    for place in BUILT_IN.values():
        yield from _variants_of(resolve_name(place))


def learners() -> Iterator[Learner]:
    """Ours first. Each is imported only when it is reached."""
    yield from _built_in()
    for kind in sorted({*_registered, *entry_points(group=ENTRY_POINTS).names}.difference(BUILT_IN)):
        try:
            if inflector := inflector_class(kind):
                yield from _variants_of(inflector)
        except InputError as error:  # One broken package must not stop the others.
            logger.warning(error)


def find_learner(name: str) -> Learner:
    """By a variant's name, or `FILE.py:Class`."""
    if ".py:" in name or name.endswith(".py"):
        return _variants_of(register_file(name))[0]
    named = inflector_class(name) if name in BUILT_IN or name in _registered else None
    for learner in _variants_of(named) if named else learners():
        if learner.name == name:
            return learner
    _installed(name)  # If it is there but broken, that is the thing to say.
    raise unknown_name("variant", name, [learner.name for learner in learners()])


def own_commands() -> Iterator[tuple[str, Any]]:
    """The `app` of each built-in learner whose folder has `commands`."""
    for kind, place in BUILT_IN.items():
        if find_spec(module := f"{place.rpartition('.')[0]}.commands"):
            yield kind, resolve_name(f"{module}:app")
