"""Where instances come from: ready-made problems, and users' files."""
