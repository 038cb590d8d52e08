"""What leaves the product as a file: tables, and reports that open offline."""
