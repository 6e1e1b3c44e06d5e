"""Has commands in a copy of the checkout test the copy, though the tools were installed for the checkout."""
