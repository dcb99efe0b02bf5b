"""Reserved for the training stage, which reads the output without Spark."""
