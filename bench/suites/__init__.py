"""One module per question that the benchmark answers."""
