"""Papers: the record behind a DOI, notices such as retractions, and open copies of the text."""
