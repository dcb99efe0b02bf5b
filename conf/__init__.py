"""Settings and tables: the recipe schema, built-in recipes, keyboards, words, Spark defaults."""
