"""`refresh`, on a real Delta table."""

import json
import os
import shutil
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import (
    canonical,
    rejected_rows,
    snapshot,
    table_rows,
    topical_rows,
    without,
    write_jsonl,
)
from hypothesis import example, given, settings
from hypothesis import strategies as st

import noisegram
from noisegram.conf import loading
from noisegram.corpus.storage import LocalStorage
from noisegram.corpus.table_folder import TableFolder
from noisegram.jobs.commit import DeltaTable

pytestmark = [pytest.mark.slow, pytest.mark.delta, pytest.mark.filterwarnings("ignore:Rows left")]
CLASSES = ["fruit", "tools"]
NAMES = ["a.jsonl", "it's ${x} 100%+[é].parquet", "deep/er/b c.parquet", "d\\e.jsonl"]


def save(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".parquet":
        pq.write_table(pa.Table.from_pylist(rows), path)
    else:
        write_jsonl(path, rows)


@pytest.fixture
def lake(tmp_path):
    for seed, name in enumerate(["one.jsonl", "two.parquet"]):
        save(tmp_path / "lake" / name, topical_rows(20, CLASSES, seed))
    return tmp_path / "lake"


@pytest.fixture
def refresh(spark, cli):
    def run(*flags, paths=("lake", "-o", "table")):
        result = cli("refresh", *paths, "--json", *flags)
        assert result.status == 0, result.err
        return json.loads(result.out)

    return run


def refused(cli, *arguments, status=2):
    before, result = snapshot("table"), cli("refresh", *arguments, "-o", "table")
    assert (result.status, snapshot("table")) == (status, before), result.err
    return result.err


@settings(max_examples=2)
@given(st.lists(st.dictionaries(st.sampled_from(NAMES), st.integers(0, 3)), min_size=2, max_size=3))
@example([dict.fromkeys(NAMES, 1), dict(zip(NAMES, [0, 2, 0, 3], strict=True)), {NAMES[1]: 0}])
def test_after_any_changes_the_table_is_a_fresh_run_of_its_model(refresh, tmp_path, steps):
    for folder in ("lake", "table"):
        shutil.rmtree(folder, ignore_errors=True)
    files, lake = {"stays.jsonl": topical_rows(12, CLASSES)}, tmp_path / "lake"
    save(lake / "stays.jsonl", files["stays.jsonl"])
    for step in steps:
        for name, seed in step.items():
            files.pop(name, None)
            (lake / name).unlink(missing_ok=True)
            if seed:
                files[name] = [*topical_rows(5, CLASSES, seed), {"text": " ", "label": str(seed)}]
                save(lake / name, files[name])
        refresh("--holdout", "0.3")

        rows = [row | {"aug_file": str(lake / name)} for name in files for row in files[name]]
        model, whole = noisegram.load("table"), pa.Table.from_pylist(rows)
        assert table_rows("table") == canonical(model.augment(whole))
        rejects = canonical([reject["row"] for reject in rejected_rows("table")])
        assert rejects == without("aug_reason", model.rejected(whole).to_pylist())


def test_the_first_run_gives_the_rows_of_augment_and_the_next_commits_nothing(lake, refresh, cli):
    flags = ["--holdout", "0.2", "--seed", "4"]
    assert refresh("--dry-run", *flags)["action"] == "create"
    assert not Path("table").exists()
    first, before = refresh(*flags), snapshot("table")
    assert cli("augment", "lake", "-o", "out", *flags).status == 0
    assert without("aug_file", table_rows("table")) == canonical(pq.read_table("out"))
    assert first["rows"]["written"] == len(table_rows("table"))

    second = refresh("--summary", "logs/last.json")
    assert (second["action"], second["committed"], second["version"]) == ("nothing", False, 0)
    assert json.loads(Path("logs/last.json").read_text()) == second
    assert snapshot("table") == before


def test_a_run_reads_only_what_changed_and_reports_drift(lake, refresh, cli):
    refresh()
    old, status = table_rows("table"), (lake / "two.parquet").stat()
    (lake / "two.parquet").write_bytes(b"?" * status.st_size)
    os.utime(lake / "two.parquet", ns=(status.st_atime_ns, status.st_mtime_ns))
    new = [{"text": "zinc mango mango", "label": "fruit"}, {"text": "an otter", "label": "beasts"}]
    save(lake / "three.jsonl", new)

    before, planned = snapshot("table"), cli("refresh", "lake", "-o", "table", "--dry-run")
    assert "1 added, 0 changed, 0 deleted, 2 unchanged" in planned.out
    assert snapshot("table") == before
    summary = refresh()
    assert (summary["version"], summary["rows"]["read"]) == (1, 2)
    assert summary["unseen_classes"] == ["beasts"]
    assert summary["keyword_drift"] == {"fruit": {"share": 1, "rows": 1, "new_terms": ["mango"]}}
    assert [row for row in table_rows("table") if "three" not in row["aug_file"]] == old


def test_no_text_of_a_deleted_file_outlives_a_vacuum(lake, refresh, spark, tmp_path):
    save(lake / "secret.jsonl", [{"text": "aaaqxz", "label": "fruit"}, {"text": "aaaqxz"}])
    refresh("--recipe", "noise")
    assert "aaaqxz" in str(rejected_rows("table"))
    (lake / "secret.jsonl").unlink()
    assert refresh()["files"]["deleted"] == [str(lake / "secret.jsonl")]
    assert "aaaqxz" in str(table_rows("table", version=0))

    spark.conf.set("spark.databricks.delta.retentionDurationCheck.enabled", "false")
    spark.sql(f"VACUUM delta.`{tmp_path}/table` RETAIN 0 HOURS")
    for name, content in snapshot("table").items():
        is_parquet = name.endswith(".parquet")
        assert "aaaqxz" not in str(
            pq.ParquetFile(f"table/{name}").read().to_pylist() if is_parquet else content
        )
    assert refresh()["action"] == "nothing"

    # As when Delta has dropped our last commit from its log.
    Path("table/_delta_log", f"{0:020}.json").unlink()
    Path("table/_delta_log", f"{1:020}.json").unlink()
    assert refresh("--dry-run")["action"] == "nothing"


def test_the_settings_are_frozen_until_refit(lake, refresh, cli, monkeypatch):
    refresh("--recipe", "default", "--seed", "1", "--holdout", "0.3", "--copies", "1")
    assert "--seed is 0, but the table was made with 1" in refused(cli, "lake", "--seed", "0")
    assert "differs from the table's in: variants" in refused(cli, "lake", "--recipe", "robust")
    assert "in: holdout" in refused(cli, "lake", "--holdout", "0")
    assert "--where" in refused(cli, "lake", "--where", "label = 'fruit'")
    assert "`splice`" in refused(cli, "lake", "--recipe", "small", "--refit")
    assert "--dedupe" in refused(cli, "lake", "--dedupe")

    upgraded = loading.built_in_recipes() | {"default": loading.built_in_recipes()["robust"]}
    monkeypatch.setattr(loading, "built_in_recipes", lambda: upgraded)
    assert refresh("--recipe", "default", "--seed", "1")["action"] == "nothing"
    assert refresh("--recipe", "default", "--refit")["action"] == "refit"
    assert {(row["split"], row["aug_variant"]) for row in table_rows("table")} == {
        ("train", "original"),
        ("train", "misspelt"),
        ("validation", "original"),
    }


def test_bad_input_leaves_the_table_as_it_is(lake, refresh, cli, spark, tmp_path):
    assert "no column 'body'" in refused(cli, "lake", "--text", "body")
    assert not Path("table").exists()
    assert "not a table that" in cli("refresh", "lake/one.jsonl", "-o", "lake").err
    save(lake / "blank.jsonl", [{"text": "", "label": "fruit"}])
    refresh()
    assert "not among the inputs" in refused(cli, "lake/one.jsonl")
    assert "outside the inputs" in refused(cli, "lake", "--summary", "lake/last.json")
    assert "`noisegram refresh`" in cli("augment", "lake", "-o", "table", "--overwrite").err
    with LocalStorage().lock("table/_noisegram"):
        assert "Another run" in refused(cli, "lake", status=1)

    save(lake / "bad.jsonl", [{"text": "no label", "label": None}] * 11)
    assert "faulty" in refused(cli, "lake")
    for name in ("bad.jsonl", "one.jsonl", "two.parquet"):
        (lake / name).unlink()
    assert "No training row would be left" in refused(cli, "lake")
    (lake / "blank.jsonl").unlink()
    assert "is empty" in refused(cli, "lake")
    lake.rmdir()
    assert "No file or folder" in refused(cli, "lake")

    spark.sql(f"DELETE FROM delta.`{tmp_path}/table` WHERE label = 'tools'")
    assert "Another program changed the rows of table (DELETE)" in refused(cli, "lake")


def test_columns_may_be_added_and_widened_and_readers_follow(lake, refresh, cli):
    refresh("--holdout", "0.3")
    row = {"text": "a drill", "label": "more", "unit price": 1, "by": {"first name": "A"}}
    save(lake / "three.jsonl", [row])
    assert refresh()["action"] == "update"
    save(lake / "four.jsonl", [row | {"by": {"age": 3}}])
    assert refresh()["action"] == "update"

    assert cli("export", "table", "--to", "jsonl", "-o", "lines").status == 0
    exported = [
        json.loads(line) | {"split": file.stem}
        for file in Path("lines").glob("*.jsonl")
        for line in file.read_text().splitlines()
    ]
    assert canonical(exported) == table_rows("table")
    assert noisegram.Loader("table").classes == ["fruit", "more", "tools"]
    assert noisegram.Loader("table", version=0).classes == CLASSES
    assert cli("train", "table", "--version", "0", "-o", "model").status == 0
    assert "no version 9" in cli("train", "table", "--version", "9", "-o", "other").err

    save(lake / "five.jsonl", [row | {"unit price": 1.5}])
    model = noisegram.load("table").keywords
    assert refresh()["action"] == "reread"
    assert {row["unit price"] for row in table_rows("table")} == {None, 1, 1.5}
    assert noisegram.load("table").keywords == model


def test_odd_names_of_a_table_and_a_split_reach_the_loader(refresh, tmp_path):
    rows = [{"text": "a pear", "label": "fruit", "split": name} for name in ("train", "é 5%/b")]
    save(tmp_path / "lake/a.jsonl", rows)
    paths = ("lake", "-o", "my `table` [é]#1")
    refresh(paths=paths)
    (tmp_path / "lake/a.jsonl").rename(tmp_path / "lake/b.jsonl")
    refresh(paths=paths)
    assert list(noisegram.Loader(paths[2]).texts("é 5%/b")) == [(["a pear"], [["fruit"]])]


def test_of_two_runs_without_a_lock_one_commits(lake, refresh, cli, remote, monkeypatch):
    paths, commit = (f"{remote}/lake", "-o", f"{remote}/table"), DeltaTable.commit
    refresh(paths=paths)
    save(lake / "it's 100%+é.parquet", topical_rows(4, CLASSES, 9))

    def commit_after_a_rival(*arguments):
        monkeypatch.setattr(DeltaTable, "commit", commit)
        assert refresh(paths=paths)["committed"]
        commit(*arguments)

    monkeypatch.setattr(DeltaTable, "commit", commit_after_a_rival)
    result = cli("refresh", *paths)
    assert (result.status, "Another run" in result.err) == (1, True)
    originals = [row["aug_file"] for row in table_rows("table") if not row["aug_copy"]]
    assert (len(originals), originals.count(f"{remote}/lake/it's 100%+é.parquet")) == (44, 4)
    assert refresh(paths=paths)["action"] == "nothing"
    assert len(list(Path("table/_noisegram").glob("00000002-*"))) == 1


def test_the_next_run_places_the_rejects_of_one_that_died_after_its_commit(
    lake, refresh, monkeypatch
):
    save(lake / "blank.jsonl", [{"text": " ", "label": "fruit"}])
    with monkeypatch.context() as patch:
        patch.setattr(TableFolder, "settle", lambda *_: None)
        refresh()
    assert not rejected_rows("table")
    assert refresh()["action"] == "nothing"
    assert [reject["reason"] for reject in rejected_rows("table")] == ["empty_text"]


def test_a_delta_input_is_read_without_its_deleted_rows(spark, cli, refresh, tmp_path):
    rows = [row | {"n": n} for n, row in enumerate(topical_rows(12, CLASSES))]
    writer = spark.createDataFrame(rows).write.format("delta").partitionBy("label")
    writer.option("delta.enableDeletionVectors", "true").save(f"{tmp_path}/lake/my table")
    assert refresh()["rows"]["read"] == 12
    spark.sql(f"DELETE FROM delta.`{tmp_path}/lake/my table` WHERE n < 5")

    assert cli("augment", "lake/my table", "-o", "out").status == 0
    assert set(pq.read_table("out")["n"].to_pylist()) == set(range(5, 12))
    assert refresh()["rows"]["read"] == 7
    assert cli("preview", "lake/my table", "--rows", "20").out.count("original") == 7
    assert "Name the table" in cli("augment", "lake/my table/label=fruit", "-o", "other").err
