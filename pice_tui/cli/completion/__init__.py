"""Shell completion. Each script only passes the line to pice, which answers from its own parser."""
