"""The commands on s3a://, against moto on loopback."""

import json
from pathlib import Path

import boto3
import pytest
from helpers import (
    BIN,
    free_port,
    manifest,
    output_rows,
    rejected_rows,
    run_program,
    snapshot,
    table_rows,
    topical_rows,
    without,
)
from moto.server import ThreadedMotoServer

pytestmark = pytest.mark.slow
KEY, SECRET = "dummy-key", "dummy-secret-7f3a"


class Bucket:
    def __init__(self, endpoint, folder):
        self.endpoint, self.folder, self.name = endpoint, folder, "lake"
        keys = {"aws_access_key_id": KEY, "aws_secret_access_key": SECRET}
        self.client = boto3.client("s3", "us-east-1", endpoint_url=endpoint, **keys)
        self.client.create_bucket(Bucket=self.name)

    def put(self, key, content):
        lines = content if isinstance(content, str) else "\n".join(map(json.dumps, content))
        self.client.put_object(Bucket=self.name, Key=key, Body=lines.encode())

    def fetch(self, copy):
        """A local copy of every object."""
        for found in self.client.list_objects_v2(Bucket=self.name)["Contents"]:
            if not (key := found["Key"]).endswith("/"):
                (path := Path(self.folder, copy, key)).parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(self.client.get_object(Bucket=self.name, Key=key)["Body"].read())
        assert SECRET not in str(snapshot(self.folder))
        return self.folder / copy

    def run(self, *arguments, status=0):
        settings = {
            "endpoint": self.endpoint,
            "endpoint.region": "us-east-1",
            "path.style.access": "true",
            "aws.credentials.provider": "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider",
            "access.key": KEY,
            "secret.key": SECRET,
        }
        flags = [f"--conf=spark.hadoop.fs.s3a.{key}={value}" for key, value in settings.items()]
        result = run_program(BIN / "noisegram", *arguments, *flags, cwd=self.folder)
        assert result.status == status, result.err
        assert SECRET not in result.out + result.err
        return result


@pytest.fixture
def bucket(tmp_path, monkeypatch):
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    server = ThreadedMotoServer("127.0.0.1", port := free_port(), verbose=False)
    server.start()
    yield Bucket(f"http://127.0.0.1:{port}", tmp_path)
    server.stop()


def test_augment_and_refresh(bucket):
    bucket.put("in/a b.jsonl", [*topical_rows(20, ["fruit", "tools"]), {"text": "no label"}])
    bucket.put(
        "recipes/own.yaml", "variants: [{name: n, steps: [similar_words: {synonyms: s.txt}]}]"
    )
    bucket.put("recipes/s.txt", "apple, quince")
    # What a killed run leaves.
    bucket.put("out/_noisegram_unfinished", "")
    bucket.put("out/split=train/part-0.parquet", "cut")
    given = ["s3a://lake/in", "--recipe", "s3a://lake/recipes/own.yaml", "-o"]

    bucket.run("augment", *given, "s3a://lake/out")
    out = bucket.fetch("first") / "out"
    counts = manifest(out)["rows"]
    assert (counts["read"], counts["used"], len(rejected_rows(out))) == (21, 20, 1)
    assert "quince" in str(output_rows(out))
    refusal = bucket.run("augment", *given, "s3a://lake/out", "--overwrite", status=2)
    assert "noisegram refresh" in refusal.err

    bucket.run("refresh", *given, "s3a://lake/table")
    second = bucket.fetch("second")
    assert snapshot(second / "out") == snapshot(out)
    assert without("aug_file", table_rows(second / "table")) == output_rows(out)
    assert len(rejected_rows(second / "table")) == 1

    bucket.put("in/c.jsonl", [{"text": "a pear", "label": "fruit"}])
    bucket.client.delete_object(Bucket="lake", Key="in/a b.jsonl")
    bucket.run("refresh", *given, "s3a://lake/table")
    table = bucket.fetch("third") / "table"
    assert {row["aug_file"] for row in table_rows(table)} == {"s3a://lake/in/c.jsonl"}
    assert not rejected_rows(table)

    failure = bucket.run("augment", "s3a://lake/in", "-o", "s3a://missing/out", status=1)
    log = Path(failure.err.split()[-1])
    assert "missing" in log.read_text()
    assert SECRET not in log.read_text()
    log.unlink()


def test_a_password_in_a_path_is_refused_unseen(cli):
    result = cli("augment", f"s3a://{KEY}:{SECRET}/x@lake/in", "-o", "out")
    assert (result.status, SECRET in result.err) == (2, False)
    assert "holds a password" in result.err
