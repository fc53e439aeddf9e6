"""What is usual in bytes and in text, learned by `make model`."""
