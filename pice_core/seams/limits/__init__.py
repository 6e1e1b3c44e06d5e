"""cascade_timeout, retry_storm and resource_exhaustion: numbers that are each sensible, and wrong together."""
