"""Small tools that the facade and the adapters share."""
