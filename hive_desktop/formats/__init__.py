"""The notes and files whose format is our own: memory, SDD, lessons, scrolls, skills and rules."""
