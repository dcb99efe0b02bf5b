import pytest

from noisegram import InputError
from noisegram.conf.loading import built_in_recipes, load_recipe

ALIASES = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))
MANY_STEPS = str({"variants": [{"name": n, "steps": ["noise"] * 16} for n in range(17)]})


def load(tmp_path, text):
    (path := tmp_path / "recipe.yaml").write_text(text)
    return load_recipe(path)


def with_noise(settings):
    return f"variants: [{{name: n, steps: [{{noise: {settings}}}]}}]"


@pytest.mark.parametrize("name", built_in_recipes())
def test_a_resolved_recipe_loads_as_itself(name):
    recipe = load_recipe(name)
    assert load_recipe(recipe.model_dump(mode="json")) == recipe


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("varients: []", "unknown key 'varients'. Did you mean 'variants'?"),
        (
            with_noise("{rat: 1}"),
            "variants.0.steps.0.noise: unknown key 'rat'. Did you mean 'rate'",
        ),
        (with_noise("{rate: 1.5}"), "rate: should be less than or equal to 1, not 1.5"),
        (with_noise("{rate: nan}"), "rate: should be a finite number"),
        (with_noise("{operators: [typo]}"), "Did you mean 'typo_qwerty'?"),
        (with_noise("{operators: {lowercase: 0}}"), "a weight above 0"),
        (with_noise("{keyboard: querty}"), "Did you mean 'qwerty'?"),
        (with_noise("{protect: [{regex: '('}]}"), "is not a regular expression"),
        ("variants: [{name: n, steps: [nois]}]", "Did you mean 'noise'?"),
        ("variants: [{name: n, steps: [{noise: {}, keyword_ngrams: {}}]}]", "holds one step"),
        (with_noise("{word_sets: [[a b, c]]}"), "must be one word"),
        (with_noise("{look_alikes: [[rn, m]]}"), "must be one character"),
        (with_noise("{keyboard: {plain: ['123']}}"), "lower-case letters"),
        (with_noise("{word_sets: missing.txt}"), "Can't read"),
        ("variants: [{name: original, steps: [noise]}]", "a name of its own"),
        ("variants: [{name: n, copies: 9999, steps: [noise]}]", "less than or equal to 256"),
        ("variants: [{name: n, steps: [keyword_ngrams, keyword_ngrams, keyword_ngrams]}]", "grow"),
        ("keywords: {topics: 3}\n" + with_noise("{}"), "needs `ranking: lda`"),
        ("language: klingon\n" + with_noise("{}"), "unknown language 'klingon'"),
        ("holdout: 0.1\nholdout: 0.2", "line 1: not valid YAML: a key is given twice"),
        ("variants:\n\t- x", "line 2: not valid YAML"),
        ("", "variants: this key is required"),
        ("- a list", "should be a block of `key: value` lines"),
        pytest.param("[" * 5000, "nested over the limit of 20 levels", id="deep"),
        pytest.param(ALIASES, "its aliases repeat over the limit", id="aliases"),
        pytest.param(with_noise(f"{{word_sets: [{[*'ab'] * 200}]}}"), "pair more than", id="sets"),
        pytest.param(MANY_STEPS, "the limit is 256 steps", id="steps"),
        pytest.param("#" * 2_000_000, "over the limit", id="large"),
    ],
)
def test_a_fault_is_named(tmp_path, text, message):
    with pytest.raises(InputError) as raised:
        load(tmp_path, text)
    assert message in str(raised.value)


def test_yaml_words_stay_words(tmp_path):
    recipe = load(tmp_path, "language: no\n" + with_noise("{protect: [no, 007, null]}"))
    assert recipe.language == "nb"
    assert recipe.variants[0].steps[0].noise.protect == ("no", "007", "null")


def test_copies_applies_to_random_variants_only():
    assert [variant.copies for variant in load_recipe("default", copies=5).variants] == [1, 5]
    with pytest.raises(InputError, match="no random step"):
        load_recipe("paper", copies=2)


def test_an_unknown_name_suggests_the_nearest():
    with pytest.raises(InputError, match="Did you mean 'paper'"):
        load_recipe("papre")


def test_files_that_a_recipe_names_become_part_of_it(tmp_path):
    (tmp_path / "keys.yaml").write_text("plain: [abc, def]")
    (tmp_path / "words.txt").write_bytes("\ufeffsofa couch\r\n\r\n".encode())
    resolved = load(
        tmp_path, with_noise("{keyboard: keys.yaml, word_sets: words.txt}")
    ).model_dump()
    step = resolved["variants"][0]["steps"][0]["noise"]
    assert (step["keyboard"]["plain"], step["word_sets"]) == (("abc", "def"), (("sofa", "couch"),))


def test_flags_set_every_noise_step():
    step = load_recipe("default", rate=0.5, operators="ocr, misspell").variants[1].steps[0].noise
    assert (step.rate, step.operators) == (0.5, {"ocr": 1, "misspell": 1})
    with pytest.raises(InputError, match="no `noise` step for --rate"):
        load_recipe("paper", rate=0.5)


def test_an_alias_repeats_its_settings(tmp_path):
    text = "variants: [{name: a, steps: &own [{noise: {rate: 0.5}}]}, {name: b, steps: *own}]"
    assert [step.noise.rate for step in load(tmp_path, text).steps] == [0.5, 0.5]
