import pytest
from helpers import snapshot

from noisegram import InputError
from noisegram.corpus.manifest import MANIFEST, to_json
from noisegram.corpus.publish import UNFINISHED, Destination
from noisegram.corpus.storage import LocalStorage

DESCRIPTION = to_json({"format_version": 1, "versions": {"noisegram": "0"}, "files": ["data"]})


class FlatStorage(LocalStorage):
    """The local disk, under an object store's rule."""

    def moves_folders(self, path):
        return False


def publish(path, storage=None, overwrite=True, meanwhile=lambda: None):
    destination = Destination(storage or LocalStorage(), str(path), overwrite)
    destination.check([])
    with destination.staging() as folder:
        destination.storage.write(f"{folder}/data", b"rows")
        meanwhile()
        destination.storage.write(f"{folder}/{MANIFEST}", DESCRIPTION)


def test_an_output_is_replaced_only_when_asked(tmp_path):
    publish(tmp_path / "out")
    with pytest.raises(InputError, match="Add --overwrite"):
        publish(tmp_path / "out", overwrite=False)


@pytest.mark.parametrize("name", ["notes.txt", ".env", "split=train/mine.parquet"])
@pytest.mark.parametrize("during_the_run", [False, True])
def test_a_file_that_is_not_ours_is_never_deleted(tmp_path, name, during_the_run):
    def save():
        (tmp_path / "out" / name).parent.mkdir(exist_ok=True)
        (tmp_path / "out" / name).write_text("mine")

    publish(tmp_path / "out")
    if not during_the_run:
        save()
    with pytest.raises(InputError, match="noisegram didn't write"):
        publish(tmp_path / "out", meanwhile=save)
    assert (tmp_path / "out" / name).read_text() == "mine"
    assert [path.name for path in tmp_path.iterdir()] == ["out"]


def test_a_second_run_at_once_is_refused_and_the_first_finishes(tmp_path):
    def second_run():
        with pytest.raises(InputError, match="Another run is writing"):
            publish(tmp_path / "out")

    publish(tmp_path / "out", meanwhile=second_run)
    assert set(snapshot(tmp_path)) == {"out", "out/data", f"out/{MANIFEST}"}


def test_an_object_store_clears_an_unfinished_output_and_keeps_a_whole_one(tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / UNFINISHED).touch()
    (tmp_path / "out/half").touch()
    publish(tmp_path / "out", FlatStorage(), overwrite=False)
    assert set(snapshot(tmp_path / "out")) == {"data", MANIFEST}
    with pytest.raises(InputError, match="object store"):
        publish(tmp_path / "out", FlatStorage())
