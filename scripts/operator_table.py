"""Writes the table of operators in docs/noise.md from the registry."""

import re
from pathlib import Path

import noisegram
from noisegram.conf.noise import Noise
from noisegram.conf.operators import OPERATORS

PAGE = Path(__file__).parents[1] / "docs/noise.md"
EXAMPLES = {
    "lowercase": "Guitar",
    "remove_punct": "it's",
    "word_swap": "colour",
    "char_swap": "it's",
    "remove_space": "new strings",
    "flip_words": "new strings",
    "misspell": "definitely",
    "strip_accents": "café",
    "ocr": "modern",
}


def table() -> str:
    lines = ["| Operator | Effect | Example | Default weight |", "|---|---|---|---|"]
    for name, operator in OPERATORS.items():
        text = EXAMPLES.get(name, "guitar")
        example = f"`{text}` → `{noisegram.noise(text, 1, [name])}`"
        lines.append(
            f"| `{name}` | {operator.effect} | {example} | {Noise().operators.get(name, 0):g} |"
        )
    return "\n".join(lines)


if __name__ == "__main__":
    page = PAGE.read_text(encoding="utf-8")
    between_marks = re.compile(r"(<!-- operators.*?-->\n).*?(<!-- end -->)", re.DOTALL)
    PAGE.write_text(between_marks.sub(rf"\1\n{table()}\n\n\2", page), encoding="utf-8")
