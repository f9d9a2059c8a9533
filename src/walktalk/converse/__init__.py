"""One turn of a conversation, and the model that takes it."""
