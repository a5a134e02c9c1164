"""What grading publishes: feedback, the class report, and the wording of every reason."""
