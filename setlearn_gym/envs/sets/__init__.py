"""Set learning from precision and recall (Cohen, Mansour, Moran and Shao, 2026)."""
