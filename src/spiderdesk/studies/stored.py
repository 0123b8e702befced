"""A study as its folder holds it, whichever release wrote it and whatever has become of its tasks since."""

from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, ValidationError

from spiderdesk.errors import UsageError
from spiderdesk.runs.folder import RUN_FILE, Damaged, RunFolder, read_record
from spiderdesk.studies.designs import BUILT_IN, Design
from spiderdesk.studies.study import FORMAT, STUDY_FILE, Arm


class _Record(BaseModel):
    name: str
    arms: dict[str, str]
    """Each arm's folder, by its label."""


class StoredStudy(NamedTuple):
    design: Design
    arms: list[Arm]
    """Those that have begun."""


def stored_study(folder: Path) -> StoredStudy:
    try:
        record = _Record.model_validate(read_record(folder / STUDY_FILE, FORMAT))
    except ValidationError as error:
        raise Damaged(f"{folder / STUDY_FILE} is damaged: {error.errors()[0]['msg']}") from None
    places = {label: folder / Path(name).name for label, name in record.arms.items()}
    arms = [Arm(label, RunFolder(path).settings, path) for label, path in places.items() if (path / RUN_FILE).exists()]
    if not arms:
        raise UsageError(f"no arm of the study in {folder} has begun")
    return StoredStudy(BUILT_IN.get(record.name) or Design(record.name, record.name, {}), arms)
