"""The parts of the viewer's page."""
