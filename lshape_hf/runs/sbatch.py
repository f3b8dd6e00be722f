"""A study file's `slurm` options, as submitit writes them on the script's `#SBATCH` lines."""

import re
from collections.abc import Mapping

from lshape_hf.errors import InputError

_DEFAULTS = {"time": "720", "cpus-per-task": "4", "requeue": "true"}
# An option of the user's that sbatch would refuse beside a default, or let the default override.
_DISPLACES = {"cpus-per-gpu": "cpus-per-task", "no-requeue": "requeue"}
# Those that need no value. For any other, `yes` is its value, as in `kill-on-invalid-dep: yes`.
_FLAGS = {
    *("contiguous", "exclusive", "get-user-env", "hold", "ignore-pbs", "nice", "no-kill", "no-requeue"),
    *("overcommit", "oversubscribe", "propagate", "reboot", "requeue", "spread-job", "use-min-nodes", "verbose"),
}
_SWITCHES = dict.fromkeys(("true", "yes", "on"), True) | dict.fromkeys(("false", "no", "off"), False)
# With these the runs would not start, be followed or be requeued.
_RESERVED = {"array", "parsable", "quiet", "signal", "test-only", "wait", "wrap"}


def _name(given: str) -> str:
    name = given.removeprefix("--").replace("_", "-").lower()
    if not re.fullmatch(r"[a-z][a-z0-9-]+", name):
        raise InputError(f"slurm: {given!r} is not the long name of an sbatch option, such as partition")
    if name in _RESERVED:
        raise InputError(f"slurm: {name} cannot be set, since the study submits and follows the jobs itself")
    return name


def _value(name: str, given: str) -> str | bool:
    # After a line break, the rest would be a shell command.
    text = " ".join(given.split())
    if not text.isprintable():
        raise InputError(f"slurm: {name} has a character that cannot be printed: {given!r}")
    if name in _FLAGS and text.lower() in _SWITCHES:
        return _SWITCHES[text.lower()]
    # submitit quotes as for a shell, but sbatch reads a backslash as an escape within quotes too.
    return text.replace("\\", "\\\\") or True


def sbatch_parameters(options: Mapping[str, str]) -> dict[str, str | bool]:
    """With the defaults. `True` stands for a bare flag."""
    named = {_name(name): value for name, value in options.items()}
    if len(named) < len(options):
        raise InputError("slurm: an option is given twice, in two spellings")
    own = {name: _value(name, value) for name, value in named.items()}
    if own.get("requeue") is False:
        own["no-requeue"] = True
    displaced = {_DISPLACES.get(name) for name, value in own.items() if value}
    defaults = {name: _value(name, value) for name, value in _DEFAULTS.items() if name not in displaced}
    # In submitit's spelling, so that they replace its own defaults.
    return {name.replace("-", "_"): value for name, value in (defaults | own).items() if value}
