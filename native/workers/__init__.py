"""What the searches of one run share: the incumbent, their interface and the effort policy."""
