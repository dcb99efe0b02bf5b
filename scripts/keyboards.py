"""Writes conf/tables/keyboards.json from xkb-data, as compiled by libxkbcommon.

On Debian: apt-get install xkb-data libxkbcommon0
"""

import ctypes
import json
from pathlib import Path

# Our name: xkb's layout and variant.
LAYOUTS = {
    "qwerty": ("us", ""),
    "qwerty_uk": ("gb", ""),
    "qwertz": ("de", ""),
    "azerty": ("fr", ""),
    "dvorak": ("us", "dvorak"),
    "colemak": ("us", "colemak"),
    "spanish": ("es", ""),
    "italian": ("it", ""),
    "portuguese": ("pt", ""),
    "brazilian": ("br", ""),
    "polish": ("pl", ""),
    "czech": ("cz", ""),
    "hungarian": ("hu", ""),
    "romanian": ("ro", "std"),
    "turkish": ("tr", ""),
    "nordic": ("se", ""),
    "danish": ("dk", ""),
    "norwegian": ("no", ""),
    "russian": ("ru", ""),
    "ukrainian": ("ua", ""),
    "bulgarian": ("bg", ""),
    "greek": ("gr", ""),
    "hebrew": ("il", ""),
    "arabic": ("ara", ""),
    "persian": ("ir", ""),
    "armenian": ("am", ""),
    "georgian": ("ge", ""),
    "hindi": ("in", ""),
    "thai": ("th", ""),
}
# The thesis's grid: 1, Q, A and Z share a column.
KEYS = [
    ["TLDE", *(f"AE{column:02}" for column in range(1, 13))],
    ["", *(f"AD{column:02}" for column in range(1, 13))],
    ["", *(f"AC{column:02}" for column in range(1, 12)), "BKSL"],
    ["", *(f"AB{column:02}" for column in range(1, 11))],
]
PLAIN, SHIFTED, ALT_GR = range(3)
NO_ENVIRONMENT_NAMES = 2

xkb = ctypes.CDLL("libxkbcommon.so.0")
xkb.xkb_context_new.restype = xkb.xkb_keymap_new_from_names.restype = ctypes.c_void_p


def character(keymap: ctypes.c_void_p, key: str, level: int) -> str:
    """What the key types; a space for no key, a dead key or an invisible character."""
    symbols = ctypes.POINTER(ctypes.c_uint32)()
    code = xkb.xkb_keymap_key_by_name(keymap, key.encode())
    if xkb.xkb_keymap_key_get_syms_by_level(keymap, code, 0, level, ctypes.byref(symbols)) != 1:
        return " "
    typed = chr(xkb.xkb_keysym_to_utf32(symbols[0]))
    return typed if typed.isprintable() else " "


def read_layout(layout: str, variant: str) -> dict:
    context = ctypes.c_void_p(xkb.xkb_context_new(NO_ENVIRONMENT_NAMES))
    names = (ctypes.c_char_p * 5)(b"evdev", b"pc105", layout.encode(), variant.encode(), b"")
    keymap = ctypes.c_void_p(xkb.xkb_keymap_new_from_names(context, names, 0))

    def rows(level: int) -> list[str]:
        return ["".join(character(keymap, key, level) for key in row).rstrip() for row in KEYS]

    keys: dict = {"plain": rows(PLAIN), "shifted": rows(SHIFTED)}
    if layout == "pl":
        # Polish is typed on US keys, with AltGr and a letter for that letter with its accent.
        keys["more_letters"] = "".join(sorted(set("".join(rows(ALT_GR))) & set("ąćęłńóśźż")))
    return keys


def phone(qwerty: dict[str, list[str]]) -> dict[str, list[str]]:
    """A touch keyboard shows QWERTY's letters alone, with Z under S."""
    return {
        level: [
            indent + "".join(filter(str.isalpha, row))
            for indent, row in zip(["", "", " "], rows[1:], strict=True)
        ]
        for level, rows in qwerty.items()
    }


def main() -> None:
    layouts = {name: read_layout(*source) for name, source in LAYOUTS.items()}
    layouts["phone"] = phone(layouts["qwerty"])
    target = Path(__file__).parents[1] / "conf/tables/keyboards.json"
    target.write_text(json.dumps(layouts, ensure_ascii=False, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
