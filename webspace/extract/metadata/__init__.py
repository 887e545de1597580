"""What a page says about itself: title, authors, date, language, and where it was published."""
