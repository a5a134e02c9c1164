"""What people enter: scores, comments, rubrics and decisions, each change as an event."""
