"""From raw logs to stays, places, legs and routes."""
