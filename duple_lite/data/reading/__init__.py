"""Reading a user's own files and data frames."""
