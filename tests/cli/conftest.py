"""An object store on loopback."""

import itertools
import json

import pytest

_bucket_numbers = itertools.count()


@pytest.fixture(scope="session")
def store_settings(tmp_path_factory):
    """Made-up keys and an explicit endpoint. No other credentials are looked for."""
    server = pytest.importorskip("moto.server").ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    endpoint = f"http://127.0.0.1:{server.get_host_and_port()[1]}"
    nowhere = str(tmp_path_factory.mktemp("settings") / "missing")
    options = {"endpoint_url": endpoint, "key": "made-up", "secret": "made-up"}
    yield (
        options,
        {
            "FSSPEC_S3": json.dumps(options),
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_CONFIG_FILE": nowhere,
            "AWS_SHARED_CREDENTIALS_FILE": nowhere,
            "AWS_DEFAULT_REGION": "us-east-1",
            "NO_PROXY": "127.0.0.1",
        },
    )
    server.stop()


@pytest.fixture
def store(store_settings, monkeypatch):
    """The store, with a new bucket as its `url`. Commands in this and new processes find it."""
    options, environment = store_settings
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setitem(pytest.importorskip("fsspec.config").conf, "s3", options)
    system = pytest.importorskip("s3fs").S3FileSystem(
        skip_instance_cache=True, use_listings_cache=False
    )
    system.url = f"s3://bucket{next(_bucket_numbers)}"
    system.mkdir(system.url)
    return system
