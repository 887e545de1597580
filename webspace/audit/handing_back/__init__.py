"""The report as its author gets it back, with its claims marked."""
