"""The download and gradebook formats of each learning management system, behind one protocol."""
