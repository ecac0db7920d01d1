"""What a study's runs add up to: tables, plots and the page."""
