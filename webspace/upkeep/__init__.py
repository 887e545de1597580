"""Make a space and keep it healthy: init, check, doctor and demo."""
