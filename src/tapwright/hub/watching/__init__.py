"""Watches that the hub runs: their events, activities, deliveries and clients."""
