"""Documents and tables from files, archives and URLs, and copies of them."""
