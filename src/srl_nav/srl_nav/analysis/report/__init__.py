"""`report.html`: one page, which opens offline."""
