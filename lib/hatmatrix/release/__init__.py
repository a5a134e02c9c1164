"""Building and verifying the students' copy of an assignment."""
