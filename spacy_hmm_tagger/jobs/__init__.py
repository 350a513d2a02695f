"""Work on whole files: streamed, on several cores, or on a Dask cluster."""
