"""Run students' code confined and within limits."""
