"""version_skew: one runtime or package, at different versions in the manifest, the image and CI."""
