"""`Guarded`, and the four guards that it chooses from."""
