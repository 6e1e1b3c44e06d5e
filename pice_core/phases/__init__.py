"""The steps that agents take, and the cycle that chains them."""
