"""The thin layer over the compiled core."""
