# EDA (Wei & Zou, 2019): each of its four edits, on a tenth of the words.
# Bring a larger table, or write `vectors: FILE` in place of `synonyms`.
variants:
  - name: replace
    steps:
      - similar_words: {rate: 0.1, synonyms: synonyms.txt}
  - name: insert
    steps:
      - similar_words: {rate: 0.1, synonyms: synonyms.txt, mode: insert}
  - name: swap
    steps:
      - swap_words: {rate: 0.2}  # A swap moves two words.
  - name: drop
    steps:
      - drop_words: {rate: 0.1}
