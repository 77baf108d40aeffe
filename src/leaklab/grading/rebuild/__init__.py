"""From whatever was handed in to the released notebook with the student's text in its places."""
