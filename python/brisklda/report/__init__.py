"""A fitted model for people to read: the page, the notebook view, plots and spreadsheets."""
