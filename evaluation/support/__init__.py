"""How well claims are judged, and the fitting of the judge."""
