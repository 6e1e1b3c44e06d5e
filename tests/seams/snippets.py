"""A line of code, wrapped in what its language needs around it."""

GO = "package main\n\nfunc main() {{\n\t{}\n}}\n".format
GO_STRUCT = "package main\n\ntype Config struct {{\n\t{}\n}}\n".format
JAVA = "class App {{\n  void f() {{\n    {}\n  }}\n}}\n".format
JAVA_MEMBER = "class App {{\n  {}\n}}\n".format
PHP = "<?php\n{}".format
RUST = "fn main() {{\n    {}\n}}\n".format
SETTINGS = "from pydantic_settings import BaseSettings\n\nclass Settings(BaseSettings):\n    {}\n".format
