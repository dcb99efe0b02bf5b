"""Names the extra to install, before any work is done without it."""

from importlib.util import find_spec

from noisegram.conf.errors import InputError

MODULES = {
    "fasttext": ["fasttext", "jinja2", "matplotlib", "optuna", "scipy"],
    "cnn": ["keras", "gensim", "jinja2", "matplotlib"],
    "delta": ["deltalake"],
    "sparknlp": ["sparknlp"],
}


def missing_extra(extra: str, module: str | None) -> InputError:
    return InputError(
        f"This needs {module}, which isn't installed. Add it with: pip install 'noisegram[{extra}]'"
    )


def require(extra: str) -> None:
    for module in MODULES[extra]:
        if not find_spec(module):
            raise missing_extra(extra, module)


def require_model(name: str | None) -> None:
    require("cnn" if name and name.startswith("cnn") else "fasttext")
