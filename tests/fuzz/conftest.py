import os
import time

import pytest
from hypothesis import settings


@pytest.fixture
def fuzz():
    """Runs a property once, on fixed draws; or on new ones for FUZZ_SECONDS."""

    def run(prop):
        if not (seconds := float(os.environ.get("FUZZ_SECONDS", 0))):
            return settings(max_examples=60)(prop)()
        prop = settings(max_examples=500, derandomize=False, database=None, print_blob=True)(prop)
        deadline, rounds = time.monotonic() + seconds, 0
        while time.monotonic() < deadline:
            prop()
            rounds += 1
        return print(f"{500 * rounds:,} examples")

    return run
