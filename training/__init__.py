"""The training stage: loading, classifiers and their scores. No pyspark."""
