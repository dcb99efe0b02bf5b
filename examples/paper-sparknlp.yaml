# The `paper` recipe, cleaned by Spark NLP.
holdout: 0.2
keep_original: false
clean:
  backend: sparknlp
  lemma_dictionary: lemmas.txt  # or, to download one, lemma_model: lemma_antbnc
keywords: {top: 500, max_share: 1, ranking: lda, topics: 1}
variants:
  - name: trigram
    steps:
      - keyword_ngrams: {n: 3, keep_unmatched: true}
