"""The `unanim` command."""
