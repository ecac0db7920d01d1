"""Apple tasting (Raman, Subedi, Raman and Tewari, 2024)."""
