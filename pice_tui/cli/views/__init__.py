"""Rich renderings, imported only when a person is reading."""
