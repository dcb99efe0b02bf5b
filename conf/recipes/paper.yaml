# Abulaish & Sah (2019), except that held-out rows are cleaned but never augmented.
holdout: 0.2
keep_original: false
clean: {write: true}
keywords: {top: 500, max_share: 1, ranking: lda, topics: 1}
variants:
  - name: trigram
    steps:
      - keyword_ngrams: {n: 3, keep_unmatched: true}
