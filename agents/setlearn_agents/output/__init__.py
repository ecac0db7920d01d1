"""Pages, drawing, text, the cost report and atomic files, for every tool that reports."""
