"""Tables, judged and mended value by value. Each is streamed, a few thousand rows at a time."""
