"""A modular network's grammar and derivations, as data and as text."""

from collections.abc import Mapping, Sequence
from typing import Any

from lshape_hf.models.modular.inflector import ModularInflector
from lshape_hf.models.modular.rules import fits, term_text
from lshape_hf.paradigms.forms import join_segments
from lshape_hf.paradigms.items import Item

GRAMMAR_FORMAT = 1
_EXAMPLES = 3


def grammar_of(inflector: ModularInflector, items: Sequence[Item]) -> dict[str, Any]:
    """The examples and the agreement come from the items, which may be none."""
    rules, own = inflector.rules(), {phone: inflector.bundles[phone] for phone in inflector.ids}
    steps = inflector.by_rules([stages[0] for stages in inflector.derive(items)])
    described = []
    for index, rule in enumerate(rules):
        changes = [(join_segments(s[index]), join_segments(s[index + 1])) for s in steps if s[index] != s[index + 1]]
        classes = [term for term in (rule.focus, *rule.left, *rule.right) if term and not isinstance(term, str)]
        described.append(
            {
                "rule": str(rule),
                "classes": {term_text(term): [phone for phone in own if fits(term, phone, own)] for term in classes},
                "words": len(changes),
                "examples": list(dict.fromkeys(changes))[:_EXAMPLES],
            }
        )
    return {
        "format": GRAMMAR_FORMAT,
        "affixes": {
            cell: {"affix": join_segments(string), "place": place}
            for cell, (string, place) in inflector.affixes().items()
        },
        "rules": described,
        "listed": [
            entry._asdict() | {"change": entry.change and str(entry.change)} for entry in inflector.listing.entries
        ],
        "words": len(items),
        "agreement": inflector.rule_agreement(items) if items else None,
    }


def _hyphenated(affix: str, place: str) -> str:
    if not affix:
        return "∅"
    is_first = place == "prefix" or (place.startswith("in place of the first") and "segment" in place)
    is_last = place == "suffix" or (place.startswith("in place of the last") and "segment" in place)
    return f"{'-' * (not is_first)}{affix}{'-' * (not is_last)}"


def _listed(entry: Mapping[str, Any]) -> str:
    stems = (
        f"{entry['ending']}{' and longer stems' * entry['extends']}"
        if entry["whole"]
        else f"stems in -{entry['ending']}"
    )
    return f"  {entry['cell']}  {stems}: {entry['change'] or 'regular'}"


def format_grammar(grammar: Mapping[str, Any]) -> str:
    lines = ["Affixes"]
    width = max(map(len, grammar["affixes"]))
    lines += [
        f"  {cell:{width}}  {_hyphenated(**found)}  ({found['place']})" for cell, found in grammar["affixes"].items()
    ]
    lines += ["", "Rules, in order" if grammar["rules"] else "No rules"]
    for number, rule in enumerate(grammar["rules"], start=1):
        lines.append(f"  {number}. {rule['rule']}")
        lines += [f"       {name} = {' '.join(members)}" for name, members in rule["classes"].items()]
        if rule["examples"]:
            examples = ", ".join(f"{before} → {after}" for before, after in rule["examples"])
            lines.append(f"       {examples} ({rule['words']:,} {'word' if rule['words'] == 1 else 'words'})")
    for title, whole in ("Listed allomorphs", False), ("Listed exceptions", True):
        if entries := [entry for entry in grammar["listed"] if entry["whole"] == whole]:
            lines += ["", title, *map(_listed, entries)]
    if grammar["words"]:
        lines += ["", f"The rules agree with the network on {grammar['agreement']:.1%} of {grammar['words']:,} words."]
    else:
        lines += ["", "For examples and the rules' agreement with the network, name a file of items after the model."]
    return "\n".join(lines)


def derivations_of(inflector: ModularInflector, word: str) -> dict[str, dict[str, Any]]:
    """For each cell, the word's way through the network, and through the printed rules."""
    config = inflector.model.config
    items = [inflector.item({config.base_cell: word}, cell) for cell in config.cells]
    inflector.require_readable(items)
    derivations, found = inflector.derive(items), {}
    by_rules = inflector.by_rules([stages[0] for stages in derivations])
    for item, (affixed, *passes), steps in zip(items, derivations, by_rules, strict=True):
        found[item.target_cell] = {
            "stem": item.sources[0].form,
            "affixed": join_segments(affixed),
            "passes": [*map(join_segments, passes)],
            "rules": {n: join_segments(steps[n]) for n in range(1, len(steps)) if steps[n] != steps[n - 1]},
            "listed": inflector.listing.form(item),
        }
    return found


def format_derivations(derivations: Mapping[str, Mapping[str, Any]]) -> str:
    blocks = []
    for cell, found in derivations.items():
        rows = [("stem", found["stem"]), ("affixed", found["affixed"])]
        rows += [(f"pass {number}", form) for number, form in enumerate(found["passes"], start=1)]
        rows.append(
            ("by rule", ", ".join(f"{number}: {form}" for number, form in found["rules"].items()) or "none applies")
        )
        if found["listed"]:
            rows.append(("listed", f"{found['listed']} (this is the answer)"))
        blocks.append("\n".join([cell, *(f"  {name:8} {form}" for name, form in rows)]))
    return "\n\n".join(blocks)
