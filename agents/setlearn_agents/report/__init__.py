"""What runs add up to: tables, plots and the page."""
