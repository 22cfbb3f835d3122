"""What all ready-made problems share."""
