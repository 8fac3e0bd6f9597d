"""Messages, whether they come from a topic or from its recording, and the records in them."""
