"""From recorded results to the words that people read. Standard library only."""
