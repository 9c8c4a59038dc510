"""What curators decided and taught, and what was suggested to them from outside."""
