"""What a study keeps on disk: keys, records and atomic files."""
