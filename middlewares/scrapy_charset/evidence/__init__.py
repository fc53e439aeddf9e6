"""What a document says about its encoding, and what its bytes show."""
