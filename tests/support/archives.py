"""Small layers and archives of them, made without a build."""

import io
import os
import tarfile

from support.helpers import cli

from spiderdesk.sandbox import content, host, oci
from spiderdesk.sandbox.store import Layer


def entry(name, data=b"", **fields):
    made = tarfile.TarInfo(name)
    made.size = len(data)
    for field, value in fields.items():
        setattr(made, field, value)
    return made.tobuf(tarfile.PAX_FORMAT) + data + bytes(-len(data) % 512)


def folder(name, **fields):
    return entry(name, type=tarfile.DIRTYPE, mode=0o755, **fields)


def tar_of(*entries):
    return b"".join(entries) + bytes(1024)


def archive(path, *tars, keys=None, **stated):
    """An archive with right digests, whatever its tars hold, each on the one before. Returns its layers."""
    blobs, on = {}, ""
    for number, tar in enumerate(tars):
        blob = path.with_name(f"{path.name}.{number}")
        measure = content.compress(io.BytesIO(tar), blob)._asdict()
        facts = {"key": keys[number] if keys else f"made{number}-{0:012}", "on": on, **measure} | stated
        blobs[Layer.model_construct(**facts)], on = blob, measure["digest"]
    (layout := oci.Layout()).add_index(blobs)
    with open(path, "wb") as file:
        layout.write_tar(file)
    return list(blobs)


def in_cache(cache, *arguments, **variables):
    return cli(*arguments, env=os.environ | {"SPIDERDESK_CACHE": str(cache)} | variables)


def kept_in(cache):
    """All but the empty files that are locks."""
    return sorted(path.name for path in (cache / host.layers_folder().name).glob("*") if path.suffix != ".lock")
