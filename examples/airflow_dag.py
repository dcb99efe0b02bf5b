"""A nightly refresh for Airflow 3. It retries a failure, but not a fault in the input."""

import json
import subprocess
from datetime import UTC, datetime, timedelta
from typing import Any

from airflow.exceptions import AirflowFailException
from airflow.sdk import dag, task

COMMAND = ["/opt/noisegram/bin/noisegram", "refresh", "/lake/reviews", "-o", "/lake/augmented"]


@dag(schedule="@daily", start_date=datetime(2027, 1, 1, tzinfo=UTC), max_active_runs=1)
def augmented_reviews() -> None:
    @task(retries=2, retry_delay=timedelta(minutes=10))
    def refresh() -> Any:
        """A later task can train on the summary's `version`."""
        done = subprocess.run([*COMMAND, "--holdout", "0.1", "--json"], stdout=subprocess.PIPE)
        if done.returncode == 2:
            raise AirflowFailException("The input or the settings were refused: see the log.")
        done.check_returncode()
        return json.loads(done.stdout)

    refresh()


augmented_reviews()
