"""The course folder: its settings, assignments and tasks, releasing, and what was handed in."""
