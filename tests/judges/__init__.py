"""Programs that nobody here wrote, which judge Umber's output. docs/testing.md is the manual."""
