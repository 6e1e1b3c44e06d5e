"""What planners and implementers are told."""
