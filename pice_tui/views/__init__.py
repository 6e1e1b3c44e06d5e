"""From records to rows of text. Nothing here knows a widget."""
