"""The layer with Debian's packages of Request Tracker, unpacked so that only desktops that need it carry them."""

from spiderdesk.apps.manuals import TOOLS
from spiderdesk.desktop.system import SYSTEM
from spiderdesk.sandbox.recipe import Recipe

ROOT = "/opt/tracker-packages"

_WANTED = "request-tracker5 rt5-standalone rt5-db-sqlite dbconfig-no-thanks dma"
# It sends no mail and draws no graphs of links, and its charts are drawn in the browser.
_UNWANTED = "^(dma|graphviz|libgvc|libgvpr|liblab-gamut|libann|libgts|fonts-|perl-doc|dbconfig|ucf|ssl-cert)"
_UNPACK = f"""
    . /tmp/tools.sh
    UNPACKED={ROOT}
    unpack rt5-clients
    unpack $(apt-get $APT_ELSEWHERE -o Dir::Log=/tmp install --simulate --no-install-recommends {_WANTED} |
        awk '$1 == "Inst" && $3 !~ /^\\[/ {{print $2}}' | grep -Ev '{_UNWANTED}')
    cd {ROOT}
    rm -rf usr/share/doc usr/share/man
    sed -i -E -e "s#'/usr/(share|s?bin)#'{ROOT}/usr/\\1#" -e "s#'/etc/request-tracker5#'/opt/tracker/etc#" \\
        -e "s#'/var/(lib|cache)/request-tracker5#'/opt/tracker/state#" \\
        -e "s#'/usr/local/share/request-tracker5#'/opt/tracker/local#" usr/share/request-tracker5/lib/RT/Generated.pm
    chmod -R a+rX .
"""

RECIPE = Recipe("tracker-packages", on=SYSTEM, files=TOOLS, script=_UNPACK)
