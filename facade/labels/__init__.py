"""What a model keeps of its arrays' labels: for its constraints, and in saved files."""
