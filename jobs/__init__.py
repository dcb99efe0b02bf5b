"""The Spark side: start-up, reading, fitting, augmenting and publishing."""
