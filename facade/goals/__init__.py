"""What makes one solution better than another: soft rules, and objectives by priority."""
