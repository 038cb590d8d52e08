"""One tender before its award. Nothing here knows the workspace or the user's role."""
