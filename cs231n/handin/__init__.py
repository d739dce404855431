"""What a submission holds. `submit` and grading share these rules, so they cannot disagree."""
