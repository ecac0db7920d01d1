"""`Guarded`, and the guards that it chooses from."""
