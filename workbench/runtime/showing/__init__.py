"""Tables and plots. Only `plots` loads matplotlib, and it is imported when something is drawn."""
