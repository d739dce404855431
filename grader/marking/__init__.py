"""The marking page: one question at a time, for the whole class."""
