"""The marking page, which a Jupyter server serves, and marking sheets."""
