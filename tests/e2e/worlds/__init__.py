"""Random releases, really upgraded among real controllers: the parts of test_worlds.py."""
