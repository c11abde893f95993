"""Ways to describe and judge topics, as free functions over a fitted model."""
