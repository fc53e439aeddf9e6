"""Where the prose of a document is, and how it is escaped. One tokeniser for each format."""
