"""The libraries with which a data scientist fits models and reads scans."""

from typing import ClassVar

from spiderdesk.desktop import App, Desktop
from spiderdesk.desktop.layer import app_layer, packages_layer

_SCRIPT = """
    expose tesseract
    find conda/share/tessdata -name '*.traineddata' ! -name eng.traineddata ! -name osd.traineddata -delete
"""


class Science(App):
    """Its packages reach every Python in the same way as those of `pandas`."""

    recipe = app_layer("science", __file__, _SCRIPT, on=packages_layer("science", __file__))
    needs = ("pandas",)
    # Episodes share the host's cores, and threads that spin while they wait for one are slower than a single thread.
    environment: ClassVar = {"OMP_NUM_THREADS": "1", "OMP_THREAD_LIMIT": "1", "OPENBLAS_NUM_THREADS": "1"}
    memory_mb = 500

    def offer_to_shell(self, desktop: Desktop) -> str:
        return (
            "`python` also has SciPy, scikit-learn, statsmodels, LightGBM, matplotlib, Pillow, pypdfium2, RapidFuzz "
            "and psycopg. The command `tesseract` reads text in a picture. "
            f"Whatever `free` says, the desktop has {desktop.limits.memory_mb:,} MiB of memory, of which new files may "
            f"take {desktop.limits.disk_mb:,} MiB."
        )
