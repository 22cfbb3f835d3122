"""What is known of a problem before search: its index, presolve and components."""
