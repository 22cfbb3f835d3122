"""Branch and price for programs that fall into blocks when a few rows are set aside."""
