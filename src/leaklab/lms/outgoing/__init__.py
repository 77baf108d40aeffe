"""From scores to the files that an LMS takes back."""
