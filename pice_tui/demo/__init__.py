"""The sample project that `pice demo` works on."""
