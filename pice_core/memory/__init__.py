"""Short summaries that planners and implementers may recall, and graders never."""
