"""Find the few submissions that are more alike than honest work. See docs/similar.md."""
