"""Ruby readings are dropped, so that the sentence can be searched and quoted as it is written."""

READING_TAGS = frozenset({"rt", "rp", "rtc"})
