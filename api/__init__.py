"""Text augmentation for classifiers: class-keyword trigrams and typing noise."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from noisegram.conf.errors import InputError

if TYPE_CHECKING:
    from noisegram.tables import Model, augment, fit, load
    from noisegram.texts import noise

__all__ = ["InputError", "Model", "augment", "fit", "load", "noise"]


def __getattr__(name: str) -> Any:
    """Loads the engine on first use, so that `noisegram --help` doesn't wait for it."""
    if name not in __all__:
        raise AttributeError(f"module 'noisegram' has no attribute {name!r}")
    module = import_module("noisegram.texts" if name == "noise" else "noisegram.tables")
    globals()[name] = found = getattr(module, name)
    return found
