"""From a message to a query: the user's examples, the learned parser, and a matcher for plain look-ups."""
