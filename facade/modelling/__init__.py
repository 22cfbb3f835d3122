"""What a `Model` holds, and how it is declared, checked and written out."""
