"""Weighs one class's terms with MLlib's LDA."""

from typing import Any

import numpy as np
from pyspark.ml.clustering import LDA
from pyspark.ml.feature import CountVectorizerModel
from pyspark.mllib import clustering as rdd_clustering
from pyspark.mllib.linalg import Vectors
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from noisegram.conf.recipe import Keywords
from noisegram.udfs.keywords import ClassTerms


def weigh_by_lda(documents: DataFrame, terms: ClassTerms, settings: Keywords, seed: int) -> Any:
    # By count and then by term: CountVectorizer's own order varies among equal counts.
    vocabulary = terms.terms.to_pylist()
    if not vocabulary:
        return np.zeros(0)
    vectoriser = CountVectorizerModel.from_vocabulary(vocabulary, "terms", "features")
    vectors = vectoriser.transform(documents)
    seed %= 1 << 31
    if settings.topics == 1:
        return _one_topic(vectors, terms, seed)
    return _several_topics(vectors, settings, seed)


def _one_topic(vectors: DataFrame, terms: ClassTerms, seed: int) -> Any:
    """pyspark.ml refuses one topic. With one, EM has converged after its first step."""
    numbered = vectors.select(F.monotonically_increasing_id(), "features").rdd
    corpus: Any = numbered.map(lambda row: [row[0], Vectors.fromML(row[1])])
    model = rdd_clustering.LDA.train(corpus, k=1, maxIterations=1, seed=seed, optimizer="em")
    # The topic holds expected counts. Rounding them keeps float error from breaking ties.
    return model.topicsMatrix()[:, 0].round() / terms.tokens


def _several_topics(vectors: DataFrame, settings: Keywords, seed: int) -> Any:
    """A term's weight is its probability in the topic where that is highest."""
    lda = LDA(k=settings.topics, maxIter=settings.iterations, seed=seed, subsamplingRate=1.0)
    topics = lda.fit(vectors.select("features")).topicsMatrix().toArray()
    return (topics / topics.sum(axis=0)).max(axis=1)
