"""What a study keeps on disk: keys and records."""
