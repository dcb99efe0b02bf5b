"""What the columns of tables/unicode.tsv mean."""

# One flag each, from the lowest bit up.
PROPERTIES = [
    "SPACE",
    "LETTER",
    "UPPER",
    "DIGIT",
    "PUNCT",
    "ACCENTED",
    "LINK_MARK",  # found in URLs, addresses, mentions and labels
    "UNSPACED",  # of a script that puts no spaces between words
    "JOINS_PREVIOUS",  # this and the rest: what holds a grapheme cluster together
    "JOINS_NEXT",
    "LINKER",
    "REGIONAL",
]

# Numbered from 1; any other script is 0.
SCRIPTS = [
    "Latin",
    "Cyrillic",
    "Greek",
    "Hebrew",
    "Arabic",
    "Armenian",
    "Devanagari",
    "Georgian",
    "Thai",
]
