"""What to do in the warehouse once a change is merged."""
