import json
import sys

import numpy as np
import pytest
from helpers import run_program

import noisegram
from noisegram.conf.models import CnnOptions
from noisegram.conf.progress import Progress
from noisegram.corpus.table_output import open_output
from noisegram.training.cnn_trainer import CnnTrainer
from noisegram.training.devices import keras
from noisegram.training.embeddings import embedding_matrix
from noisegram.training.encoding import Encoder, survey
from noisegram.training.networks import Blueprint
from noisegram.training.splits import choose_splits

SMALL = ["--model", "cnn-small", "--dim", "8", "--lr", "0.02"]


def paper_network(classes, multi_label=False):
    encoder = Encoder(["<pad>", "<unknown>"], 56, classes, multi_label)
    return Blueprint("cnn", encoder, 4, True, training_rows=500).build("float32")


def metrics(folder):
    return json.loads((folder / "metrics.json").read_text())


def test_the_network_is_the_papers():
    def describe(layer):
        own = layer.get_config()
        keys = ("filters", "kernel_size", "pool_size", "units", "activation", "rate")
        return " ".join(str(np.ravel(own[key])[0]) for key in keys if key in own)

    network = paper_network(["a", "b"])
    assert [line for line in map(describe, network.layers) if line] == [
        *["256 5 relu", "2"] * 2,
        *["256 3 relu"] * 4,
        "3",
        *["1024 relu", "0.5"] * 2,
        "1 sigmoid",
    ]
    assert not network.layers[0].trainable
    assert describe(paper_network("abc").layers[-1]) == "3 softmax"
    assert describe(paper_network("ab", multi_label=True).layers[-1]) == "2 sigmoid"


def test_the_penalty_is_lambda_over_2m_times_the_squared_weights():
    network = paper_network(["a", "b"])
    kernels = [layer.kernel.numpy() for layer in network.layers if hasattr(layer, "kernel")]
    squares = sum((kernel**2).sum() for kernel in kernels)
    assert float(sum(network.losses)) == pytest.approx(0.01 / (2 * 500) * squares, rel=1e-4)


def test_words_that_the_file_lacks_get_skip_gram_vectors(two_classes, tmp_path):
    (tmp_path / "v.txt").write_text("apple 1.0 2.0 3.0\n")
    rows = choose_splits(open_output(two_classes), False).train
    found = survey(rows.batches(), 30)
    options = CnnOptions(model="cnn", vectors=str(tmp_path / "v.txt"))
    matrix = embedding_matrix(rows, found, options, Progress(quiet=True))
    assert list(matrix[found.vocabulary.index("apple")]) == [1, 2, 3]
    assert list(matrix.any(axis=1)) == [False, False] + [True] * 30


def test_the_papers_network_learns_and_predicts_in_a_new_process(two_classes, cli, tmp_path):
    cli("train", two_classes, "-o", "model", "--model", "cnn", "--dim", "16", "--epochs", "4")
    assert metrics(tmp_path / "model")["splits"]["validation"]["accuracy"] > 0.9
    command = [sys.executable, "-m", "noisegram", "predict", tmp_path / "model", "-"]
    result = run_program(*command, stdin="We saw PLUM, pear today\nwe saw drill hammer today\n")
    assert [json.loads(line)["label"] for line in result.out.splitlines()] == ["fruit", "tools"]
    assert not result.err


def test_many_classes_and_several_labels(three_classes, several_labels, cli, tmp_path):
    cli("train", three_classes, "-o", "many", *SMALL, "--epochs", "3")
    assert metrics(tmp_path / "many")["splits"]["set aside"]["macro_f1"] > 0.95
    cli("train", several_labels, "-o", "several", *SMALL, "--epochs", "6", "--no-early-stop")
    (guess,) = noisegram.Classifier("several").predict(["tiger otter we plum pear"], top=3)
    assert guess["labels"][2] == "tools"
    assert guess["scores"][1] > 0.5 > guess["scores"][2]


def test_an_interrupted_run_resumes_to_the_same_weights(two_classes, cli, tmp_path, monkeypatch):
    flags = [*SMALL, "--epochs", "3", "--no-early-stop"]
    cli("train", two_classes, "-o", "whole", *flags)

    def interrupt(epoch):
        raise KeyboardInterrupt

    with monkeypatch.context() as patched:
        patched.setattr("noisegram.training.run.describe_epoch", interrupt)
        assert cli("train", two_classes, "-o", "cut", *flags).status == 130
    assert not (tmp_path / "cut").exists()
    assert "holds an unfinished run" in cli("train", two_classes, "-o", "cut", *flags).err
    assert (
        "can't change --lr" in cli("train", two_classes, "-o", "cut", "--resume", "--lr", "1").err
    )
    resumed = cli("train", two_classes, "-o", "cut", "--resume")
    assert ("Epoch 1" in resumed.err, "Epoch 3" in resumed.err) == (False, True)
    whole, cut = (
        keras.saving.load_model(f"{name}/network.keras").get_weights() for name in ("whole", "cut")
    )
    assert all(map(np.array_equal, whole, cut))
    assert not (tmp_path / "cut.checkpoint").exists()


def test_early_stopping_keeps_the_best_epoch_and_spares_the_reported_rows(two_classes):
    splits = choose_splits(open_output(two_classes), stops_early=True)
    train, stop, reported = (
        {text for batch in rows.batches() for text in batch.text.to_pylist()}
        for rows in (splits.train, splits.stop, splits.reported["validation"])
    )
    assert not stop & (train | reported)
    options = CnnOptions(model="cnn-small", dim=8, lr=0.5, patience=1)
    trainer = CnnTrainer(splits.train, splits.counts, splits.stop, options, Progress(quiet=True))
    history = list(trainer.epochs())
    assert trainer.best_epoch < len(history) < options.epochs
    kept = trainer.best().measure(splits.stop.batches())
    assert kept == pytest.approx(history[trainer.best_epoch - 1]["stop"])


@pytest.mark.slow
def test_two_devices_train_in_mixed_precision(two_classes):
    """Two logical CPUs go through the code that graphics cards do."""
    code = f"""
import tensorflow as tf
(cpu,) = tf.config.list_physical_devices("CPU")
tf.config.set_logical_device_configuration(cpu, [tf.config.LogicalDeviceConfiguration()] * 2)
from noisegram.conf.models import CnnOptions
from noisegram.conf.progress import Progress
from noisegram.corpus.table_output import open_output
from noisegram.training.cnn_trainer import CnnTrainer
from noisegram.training.splits import choose_splits
splits = choose_splits(open_output("{two_classes}"), True)
options = CnnOptions(model="cnn-small", dim=8, lr=0.02, epochs=3, batch_size=63)
trainer = CnnTrainer(
    splits.train, splits.counts, splits.stop, options, Progress(), cards=["CPU:0", "CPU:1"]
)
list(trainer.epochs())
network = trainer.current.network
print(network.distribute_strategy.num_replicas_in_sync, network.layers[1].compute_dtype)
print(trainer.best().measure(splits.reported["validation"].batches())["accuracy"] > 0.9)
"""
    result = run_program(sys.executable, "-c", code)
    assert result.out.split() == ["2", "float16", "True"], result.err
