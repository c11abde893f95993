"""Models and checkpoints on disk. docs/model-format.md describes the file."""
