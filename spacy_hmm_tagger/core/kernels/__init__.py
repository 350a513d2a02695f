"""The compiled inner loops. They take arrays, trust every index and release the GIL."""
