# Functions for the script of a layer of manuals. Such a layer may change nothing of the system.
export PYTHONDONTWRITEBYTECODE=1
UNPACKED=/tmp/unpacked
APT_ELSEWHERE="-qq -o Dir::State::Lists=/tmp/apt/lists -o Dir::Cache=/tmp/apt -o APT::Sandbox::User=root"

# unpack PACKAGE...: put Debian packages' files under $UNPACKED.
unpack() (
    mkdir -p /tmp/apt/lists/partial /tmp/apt/archives/partial /tmp/apt/debs
    cd /tmp/apt/debs
    [ -e /tmp/apt/updated ] || { apt-get $APT_ELSEWHERE update --error-on=any; touch /tmp/apt/updated; }
    apt-get $APT_ELSEWHERE download "$@"
    for package in *.deb; do dpkg -x "$package" $UNPACKED; rm "$package"; done
)

# man_pages COMMAND...: write each installed command's manual as man/COMMAND.html.
man_pages() {
    [ -e $UNPACKED/usr/bin/mandoc ] || unpack mandoc
    mkdir -p man
    for command; do
        $UNPACKED/usr/bin/mandoc -Thtml /usr/share/man/man1/"$command".1.gz > /tmp/manual.html
        # Without the running head and foot.
        sed -E -e '/<table class="(head|foot)">/,/<\/table>/d' -e "s|<title>.*</title>|<title>$command manual</title>|" \
            /tmp/manual.html > man/"$command".html
    done
}

# commands_of PACKAGE: the commands whose manuals an installed package holds, without their other names.
commands_of() {
    for manual in $(dpkg -L "$1" | grep '^/usr/share/man/man1/[a-z]'); do
        [ -L "$manual" ] || basename "$manual" .1.gz
    done
}

# output_page FILE COMMAND...: write what a command prints, such as its --help, under the command as a title.
output_page() {
    page=$1
    shift
    mkdir -p "$(dirname "$page")"
    { printf '%s\n\n' "$*"; "$@"; } > "$page"
}

# package_page FILE PATH: copy a file of /usr/share/doc, which may be compressed.
package_page() {
    zcat -f /usr/share/doc/"$2" > "$1"
}

# readme_page NAME DISTRIBUTION: write a Python package's README, which follows the headers of its metadata.
readme_page() {
    mkdir -p readme
    sed '1,/^$/d' "$2"/METADATA > readme/"$1"
}
