"""What every problem shares."""
