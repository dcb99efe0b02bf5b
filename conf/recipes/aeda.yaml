# AEDA (Karimi, Rossi & Prati, 2021): punctuation marks between the words. Needs no labels.
variants:
  - name: aeda
    copies: 4
    steps: [insert_punct]
