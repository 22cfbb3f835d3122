"""What the fixed and the flexible job shop share."""
