# The original, one row with its keyword trigrams appended, and two noisy rows.
variants:
  - name: trigram
    steps: [keyword_ngrams]
  - name: noise
    copies: 2
    steps: [noise]
