"""Tours and fleets of vehicles, written as ordinary constraints."""
