"""The features. Each module is a family, and lists its own in `FEATURES`."""
