"""What the journal adds up to: metrics.db, its reports, and opt-in telemetry."""
