"""`mix`: streams lines through the `noisemix` recipe."""

import os
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import pyarrow as pa

from noisegram.conf.columns import Columns
from noisegram.conf.errors import InputError
from noisegram.conf.recipe import Recipe
from noisegram.corpus.labelled_lines import take_apart
from noisegram.corpus.listing import compression_of, format_of
from noisegram.corpus.storage import LocalStorage
from noisegram.corpus.text import batched, lines_of, open_text
from noisegram.udfs.augmenter import Augmenter
from noisegram.udfs.buffers import TEXT
from noisegram.udfs.model import FittedModel
from noisegram.udfs.screening import UNLABELLED_TOO

STANDARD = "-"


class Mixer:
    def __init__(self, recipe: Recipe, seed: int, has_labels: bool) -> None:
        self._augmenter = Augmenter(FittedModel(recipe=recipe, columns=Columns(), seed=seed))
        self.has_labels = has_labels
        self.read = self.written = self.repeats = 0

    def versions(self, lines: Iterable[str]) -> Iterator[list[str]]:
        """Each line's versions in turn, in batches. A line without text is repeated as it is."""
        keeps_original = self._augmenter.recipe.keep_original
        for batch in batched(lines, len):
            parts = [take_apart(line, self.has_labels) for line in batch]
            texts = pa.array([part.text for part in parts], TEXT)
            labels = pa.array([part.labels for part in parts], pa.list_(TEXT))
            rows = zip(batch, parts, strict=True)
            for made in self._augmenter(pa.table({"text": texts, UNLABELLED_TOO: labels})):
                output = []
                copies = zip(*(copy.to_pylist() for copy in made.copies), strict=True)
                for noisy, (line, (before, text, after, _)) in zip(copies, rows, strict=False):
                    if keeps_original:
                        output.append(line if line.endswith(("\n", "\r")) else line + "\n")
                    output += [before + (version or text) + after for version in noisy]
                self.read += len(made.rows)
                self.written += len(output)
                self.repeats += made.repeats
                yield output


def mix_file(
    mixer: Mixer, path: str, output: str, encoding: str, overwrite: bool, most_lines: int | None
) -> None:
    if mixer.has_labels and format_of(path) not in (None, "text"):
        raise InputError(
            f"mix reads fastText lines, and would add noise to the header and labels of {path}. "
            "Use `noisegram augment --recipe noisemix`, or -format lines for one text a line."
        )
    raw = sys.stdin.buffer if path == STANDARD else LocalStorage().open(path)
    with raw, _writing(output, raw, overwrite) as target:
        for batch in mixer.versions(_read_lines(raw, path, encoding)):
            target.write("".join(batch[:most_lines]).encode())
            if most_lines is not None and (most_lines := most_lines - len(batch)) <= 0:
                break


def _read_lines(raw: BinaryIO, path: str, encoding: str) -> Iterator[str]:
    name = "Standard input" if path == STANDARD else path
    with open_text(raw, name, compression_of(path), encoding) as stream:
        yield from lines_of(stream, name)


@contextmanager
def _writing(output: str, source: BinaryIO, overwrite: bool) -> Iterator[BinaryIO]:
    """A file appears only when it is whole."""
    if output == STANDARD:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    target = Path(output).resolve()
    if target.exists():
        if not target.is_file():
            raise InputError(f"{output} is not a regular file. Name one with -o, or - to print.")
        if os.path.samestat(target.stat(), os.fstat(source.fileno())):
            raise InputError(f"The output {output} is the input. Choose another -o.")
        if not overwrite:
            raise InputError(f"The output {output} exists. Add --overwrite, or choose another -o.")
    try:
        folder = tempfile.TemporaryDirectory(dir=target.parent, prefix=f".{target.name}.")
    except OSError as error:
        raise InputError(
            f"Can't write in {target.parent}: {error.strerror}. Choose another -o."
        ) from None
    with folder:
        written = Path(folder.name, target.name)
        with pa.output_stream(written, compression_of(output)) as stream:
            yield stream
        written.replace(target)
