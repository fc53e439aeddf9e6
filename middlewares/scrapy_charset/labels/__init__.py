"""What the header, the byte order mark and the document say about the encoding."""
