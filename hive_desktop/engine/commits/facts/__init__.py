"""The facts behind what the user is told of git: which notes it keeps, who changed a file, and what is unsent."""
