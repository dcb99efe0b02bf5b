"""The engine: what runs on executors and in process, Arrow in and Arrow out."""
