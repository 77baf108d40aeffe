"""One module for each command: its options, its work, and what it prints."""
