"""Cards for the Hub. They are made only from what may be published: no path, and no form of the user's."""
