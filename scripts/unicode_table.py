"""Writes conf/tables/unicode.tsv: the character properties that the kernels use.

The table is shipped so that the noise does not vary with the Unicode version of each machine.
"""

import sys
from pathlib import Path

import numpy as np
import regex

from noisegram.conf.accents import plain_letters
from noisegram.conf.characters import PROPERTIES, SCRIPTS

PATTERNS = {
    "SPACE": r"[\x00-\x20\p{White_Space}]",
    "LETTER": r"\p{L}",
    "UPPER": r"\p{Lu}",
    "DIGIT": r"\p{N}",
    "PUNCT": r"\p{P}",
    "ACCENTED": f"[\u0300-\u036f{''.join(plain_letters())}]",
    "LINK_MARK": r"[@:._/＠]",
    "UNSPACED": r"[\p{Han}\p{Hira}\p{Kana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}ー]",
    "JOINS_PREVIOUS": r"[\p{GCB=Extend}\p{GCB=ZWJ}\p{GCB=SpacingMark}\p{GCB=V}\p{GCB=T}]",
    "JOINS_NEXT": r"[\p{GCB=Prepend}\p{GCB=L}\p{GCB=ZWJ}]",
    "LINKER": r"\p{InCB=Linker}",
    "REGIONAL": r"\p{GCB=Regional_Indicator}",
}


def other_case(character: str) -> int:
    other = character.lower() if character.isupper() else character.upper()
    if character == "İ":  # Its full lower case has two code points.
        other = "i"
    return ord(other) - ord(character) if len(other) == 1 and character.isalpha() else 0


def main() -> None:
    everything = "".join(map(chr, range(sys.maxunicode + 1)))
    table = np.zeros((len(everything), 3), np.int64)
    for bit, name in enumerate(PROPERTIES):
        for run in regex.finditer(PATTERNS[name] + "+", everything):
            table[run.start() : run.end(), 0] |= 1 << bit
    for number, script in enumerate(SCRIPTS, start=1):
        for run in regex.finditer(rf"\p{{Script={script}}}+", everything):
            table[run.start() : run.end(), 1] = number
    table[:, 2] = [other_case(character) for character in everything]

    starts = [0, *(np.flatnonzero((table[1:] != table[:-1]).any(axis=1)) + 1)]
    lines = ["# Made by scripts/unicode_table.py. First code point, flags, script, case offset."]
    lines += ["\t".join(map(str, [start, *table[start]])) for start in starts]
    (Path(__file__).parents[1] / "conf/tables/unicode.tsv").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
