"""The upload page: choose files, confirm how they are read, and store them."""
