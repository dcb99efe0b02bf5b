"""The `noisegram` command."""

from noisegram.conf.commands import run_commands
from noisegram.jobs.augment import augment
from noisegram.jobs.keywords import keywords


def main() -> None:
    run_commands(augment, keywords)
