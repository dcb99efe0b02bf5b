"""`train`: from an output of augment to a scored classifier in a folder."""

import hashlib
import os
import tempfile
from collections.abc import Mapping
from typing import Any

from noisegram.conf.errors import InputError
from noisegram.conf.extras import require_model
from noisegram.conf.models import CnnOptions, FastTextOptions, Options, flag_name, model_options
from noisegram.conf.progress import Progress
from noisegram.corpus.manifest import CLASSIFIER, MANIFEST, to_json
from noisegram.corpus.output import Output
from noisegram.corpus.publish import Destination
from noisegram.corpus.storage import LocalStorage, local_path
from noisegram.corpus.table_output import open_output
from noisegram.training.metrics import Predictor
from noisegram.training.results import describe_epoch, print_results, write_results
from noisegram.training.saved import Card
from noisegram.training.splits import Splits, choose_splits

MAY_CHANGE_ON_RESUME = ("epochs", "patience")


def run_training(
    source: str,
    target: str,
    given: Mapping[str, Any],
    resume: bool,
    overwrite: bool,
    version: int | None,
) -> None:
    output, storage = open_output(source, version), LocalStorage()
    destination = Destination(storage, local_path(target), overwrite or resume, CLASSIFIER)
    # Beside the model, so that an earlier model stays whole until the new one is.
    checkpoint = Destination(storage, f"{destination.path}.checkpoint", True, CLASSIFIER)
    for folder in (destination, checkpoint):
        folder.check([storage.resolve(output.path)])
    earlier = _earlier_run(destination, checkpoint, resume, overwrite)
    options = _resumed(given, Card.read(earlier), output) if earlier else model_options(given)
    if resume and options.model == "fasttext":
        raise InputError("fastText has no checkpoints to resume from. Drop --resume.")
    require_model(options.model)
    if options.vectors and not earlier:
        storage.open(local_path(options.vectors)).close()

    splits = choose_splits(output, isinstance(options, CnnOptions) and options.early_stop)
    card = _card(output, splits, options)
    with Progress() as progress, destination.staging() as staged:
        for note in splits.notes:
            progress.say(note)
        if isinstance(options, CnnOptions):
            if resume:
                progress.say(f"Resuming {earlier}" if earlier else "Nothing to resume: starting.")
            predictor, details = _cnn(splits, options, card, earlier, checkpoint, staged, progress)
        else:
            predictor, details = _fasttext(splits, options, staged, progress)
        progress.stage("Scoring")
        results = write_results(predictor, splits, card, details, staged)
        card.write(staged)
    storage.delete(checkpoint.path)
    print_results(results, target)


def _earlier_run(
    destination: Destination, checkpoint: Destination, resume: bool, overwrite: bool
) -> str | None:
    whole = [
        folder.path
        for folder in (checkpoint, destination)
        if os.path.exists(f"{folder.path}/{MANIFEST}")
    ]
    if checkpoint.path in whole and not (resume or overwrite):
        raise InputError(
            f"{checkpoint.path} holds an unfinished run. "
            "Add --resume to go on with it, or --overwrite to start again."
        )
    return whole[0] if resume and whole else None


def _resumed(given: Mapping[str, Any], card: Card, output: Output) -> Options:
    """Settings that aren't repeated keep their earlier values."""
    if card.trained_on != _digest(output):
        raise InputError(
            f"The earlier run trained on other rows than {output.path} has. "
            "Use --overwrite in place of --resume."
        )
    for key, value in given.items():
        if key not in MAY_CHANGE_ON_RESUME and value != card.options.get(key, value):
            before = "its default" if card.options[key] is None else card.options[key]
            raise InputError(
                f"--resume can't change {flag_name(key)} from {before} to {value}. "
                "Drop it, or use --overwrite in place of --resume."
            )
    return model_options(card.options | dict(given))


def _digest(output: Output) -> str:
    return hashlib.sha256(to_json(output.manifest)).hexdigest()


def _card(output: Output, splits: Splits, options: Options) -> Card:
    recipe = output.manifest["recipe"]
    return Card(
        options=options.model_dump(),
        classes=tuple(splits.counts.classes),
        multi_label=splits.counts.is_multi_label,
        text_column=output.text,
        language=recipe["language"],
        clean=recipe["clean"] if recipe["clean"]["write"] else None,
        trained_on=_digest(output),
    )


def _fasttext(
    splits: Splits, options: FastTextOptions, folder: str, progress: Progress
) -> tuple[Predictor, dict[str, Any]]:
    from noisegram.training.fast_text import FastTextTrainer

    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        progress.stage("Tokenising and shuffling")
        trainer = FastTextTrainer(splits.train, options, scratch)
        progress.stage("Training")
        model = trainer.train(options.epochs)
    model.save(folder)
    return model, {"epochs": options.epochs}


def _cnn(
    splits: Splits,
    options: CnnOptions,
    card: Card,
    earlier: str | None,
    checkpoint: Destination,
    folder: str,
    progress: Progress,
) -> tuple[Predictor, dict[str, Any]]:
    from noisegram.training.cnn_trainer import CnnTrainer

    trainer = CnnTrainer(splits.train, splits.counts, splits.stop, options, progress, earlier)
    for epoch in trainer.epochs():
        with checkpoint.staging() as staged:
            trainer.save(staged)
            card.write(staged)
        progress.say(describe_epoch(epoch))
    trainer.save(folder)
    return trainer.best(), {
        "epochs": len(trainer.history),
        "best_epoch": trainer.best_epoch,
        "max_words": trainer.encoder.max_words,
        "share_cut": trainer.share_cut,
        "gpus": len(trainer.cards),
        "history": trainer.history,
    }
