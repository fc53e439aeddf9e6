"""Where the counts of an audit are kept."""
