"""The suites that come with unanim."""
