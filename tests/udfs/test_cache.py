import os
import sys

import pytest
from helpers import run_program

# Root may write anywhere, so Numba is told to look only where a setting points.
READ_ONLY = {"NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator", "NUMBA_CACHE_DIR": ""}
HASH = """
import pyarrow as pa
from noisegram.udfs import hashing
hashing.hash_texts(pa.array(["a"], pa.large_string()))
print(sum(hashing._hash_rows.stats.cache_hits.values()))
"""


@pytest.mark.parametrize(("mode", "hits"), [(None, ["0", "1"]), (0o777, ["0", "0"])])
def test_a_read_only_install_compiles_once_into_a_private_folder(tmp_path, mode, hits):
    if mode:
        (folder := tmp_path / f"noisegram-kernels-{os.getuid()}").mkdir()
        folder.chmod(mode)
    runs = (run_program(sys.executable, "-c", HASH, TMPDIR=tmp_path, **READ_ONLY) for _ in hits)
    assert [run.out.strip() for run in runs] == hits
