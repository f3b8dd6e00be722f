import pytest

from lshape_hf.errors import InputError
from lshape_hf.models.presets import resolve_recipe
from lshape_hf.settings import read_yaml


def aliases(first, levels, width):
    lines = [f"a{level}: &a{level} [{', '.join([f'*a{level - 1}'] * width)}]" for level in range(1, levels)]
    return "\n".join([f"a0: &a0 {first}", *lines])


REFUSED = {
    "top": ("steps: 3\nbeams: 1\nsteps: 5", r":3: 'steps' is given twice"),
    "quoted": ("steps: 3\n'steps': 5", r":2: 'steps' is given twice"),
    "inner": ("variants:\n  - variant: copy\n    own: {a: 1, a: 2}", r":3: 'a' is given twice"),
    "deep": ("variants: " + "[" * 5000 + "]" * 5000, "more than 20 levels"),
    "chain": (aliases("x", 2000, 1), "more than 20 levels"),
    "loop": ("a: &a [*a]", "more than 20 levels"),
    "wide": (aliases("[x]", 10, 10), "100,000 values"),
    "long": (aliases("x" * 20_000, 3, 10), "1,000,000 characters"),
    "large": ("#" * 1_000_001, "1,000,000 characters"),
    "key": ("[a]: b", "in place of a name"),
    "control": ("a: b\nc: \x00", r":2: has the control character U\+0000"),
    "two": ("a: b\n---\na: c", ":2: is not valid YAML"),
    "path": ('lexicon: "a\\0.tsv"', "names no file"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_faulty_yaml_is_refused(tmp_path, name):
    text, cause = REFUSED[name]
    (path := tmp_path / "file.yaml").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_yaml(path)


def test_aliases_merges_and_words_that_look_like_other_things(tmp_path):
    (path := tmp_path / "file.yaml").write_text("a: &a {x: no, y: 1_1}\nb: *a\nc: {y: 010, <<: *a}")
    shared = {"x": "no", "y": "1_1"}
    assert read_yaml(path) == {"a": shared, "b": shared, "c": {"x": "no", "y": "010"}}


@pytest.mark.parametrize(
    "text", ["45.000", "45,000", "45 000", "45'000", "1.000.000", "4,5", "4.5", "1e-3", "no", "1e99"]
)
def test_a_doubtful_number_is_refused(text):
    with pytest.raises(InputError, match="steps is"):
        resolve_recipe("copy", "quick", {"steps": text})
    with pytest.raises(InputError, match="steps is"):
        resolve_recipe("modular", "default", {"steps": text})


def test_numbers_are_read_as_meant():
    given = {"steps": "1e3", "warmup_steps": "4.5e2", "batch_size": "1_000", "layers": "010", "pointer": "no"}
    given |= {"learning_rate": "0.001", "dropout": "1e-1", "max_grad_norm": "1.0"}
    recipe = resolve_recipe("copy", "quick", given)
    assert [getattr(recipe, name) for name in given] == [1000, 450, 1000, 10, False, 0.001, 0.1, 1]
    for name in "position_base", "least_context":
        with pytest.raises(InputError, match="write 10000"):
            resolve_recipe("copy", "quick", {name: "10.000"})


@pytest.mark.parametrize("command", [["train"], ["modular", "train"]])
@pytest.mark.parametrize("first", ["--steps=3", "--set=steps=3"])
def test_an_option_given_twice_is_refused(lshape, tmp_path, command, first):
    outcome = lshape(*command, first, "--set", "steps=5", "--out", tmp_path / "run")
    assert outcome.status == 2 and "steps is given twice" in outcome.err
