"""Facts from source code: variables, credentials' names, addresses and limits. The patterns are in rules/."""
