"""What a `Model` holds, and how it is declared and checked."""
