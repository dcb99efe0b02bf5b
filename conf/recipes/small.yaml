# For a few hundred rows. A row's first word stays, since it often says what kind of row it is.
variants:
  - name: splice
    copies: 16
    steps:
      - splice
      - random_words: {rate: 0.1, keep_first: 1}
  - name: drop
    copies: 16
    steps:
      - drop_words: {rate: 0.4, keep_first: 1}
