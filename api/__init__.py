"""Text augmentation for classifiers: class-keyword trigrams and typing noise."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from noisegram.conf.errors import InputError

if TYPE_CHECKING:
    from noisegram.predicting import Classifier
    from noisegram.tables import Model, augment, fit, load
    from noisegram.texts import noise
    from noisegram.training.loader import Loader

__all__ = ["Classifier", "InputError", "Loader", "Model", "augment", "fit", "load", "noise"]
_HOMES = {"Classifier": "predicting", "Loader": "training.loader", "noise": "texts"}


def __getattr__(name: str) -> Any:
    """Loads the engine on first use, so that `noisegram --help` doesn't wait for it."""
    if name not in __all__:
        raise AttributeError(f"module 'noisegram' has no attribute {name!r}")
    globals()[name] = found = getattr(
        import_module(f"noisegram.{_HOMES.get(name, 'tables')}"), name
    )
    return found
