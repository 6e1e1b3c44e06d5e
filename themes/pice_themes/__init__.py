"""Theme files and stylesheets."""
