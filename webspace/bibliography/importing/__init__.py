"""`import`: bring in a library, bookmarks, a folder of documents or a feed."""
