"""Files to Arrow batches and back. Nothing here needs a JVM."""
