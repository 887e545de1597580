"""Outside services: search engines, site conventions, the API catalog and decision models."""
