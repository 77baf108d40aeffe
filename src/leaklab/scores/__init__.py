"""What is stored of a grading, when a score is held, and where each student stands."""
