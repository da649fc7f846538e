"""Runs daemons on real Kafka through commits and crashes. Start it with scripts/soak."""
