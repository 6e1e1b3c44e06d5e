"""From a change and a contract to a verdict."""
