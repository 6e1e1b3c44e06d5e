"""`make bench`: each other module here yields rows from `rows(bench)`. Nothing in the test suite is timed."""
