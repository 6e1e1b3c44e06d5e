"""auth_handoff: the names under which one part hands a credential to another."""
