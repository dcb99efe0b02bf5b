"""Steps that drop, move, add or replace whole words."""
