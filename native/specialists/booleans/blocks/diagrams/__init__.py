"""Decision diagrams of one block, and how they are made."""
