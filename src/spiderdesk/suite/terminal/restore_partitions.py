import hashlib
from collections.abc import Iterable, Mapping

from spiderdesk.checks import compare_folder_unchanged, compare_text
from spiderdesk.company import YEAR, csv_file
from spiderdesk.desktop import Desktop
from spiderdesk.suite.terminal import command, shell, write_all
from spiderdesk.tasks import Check, Folder, Output, Solution, Task, alternative, near_miss

LAKE, BACKUPS, QUARANTINE, LOST = "~/lake", "~/backups", "~/quarantine", "~/lost.txt"
ARCHIVES = {"monday.zip": "zip -qr", "tuesday.tar.xz": "tar cJf", "wednesday.tar.gz": "tar czf"}
FAILING = "sha256sum -c SHA256SUMS 2>/dev/null | awk -F: '/FAILED/ {print $1}'"


class RestorePartitions(Task):
    category, interface, apps = "warehousing", "cli", ("terminal",)

    def prepare(self) -> None:
        orders = self.company.orders(900)
        self.intact = {
            f"orders-{YEAR}-{month:02}.csv": csv_file([order for order in orders if order.date.month == month])
            for month in range(1, 13)
        }
        sums = "".join(f"{hashlib.sha256(data).hexdigest()}  {name}\n" for name, data in self.intact.items()).encode()
        missing, cut, altered, self.lost, copied = self.random.sample(sorted(self.intact), 5)
        self.bad = {name: self.corrupted(name) for name in (altered, self.lost)}
        self.bad |= {cut: self.intact[cut][:2048], copied.replace(".csv", "-retry.csv"): self.intact[copied]}
        self.restored = {name: data for name, data in self.intact.items() if name != self.lost} | {"SHA256SUMS": sums}
        self.lake = {name: data for name, data in self.restored.items() if name != missing} | self.bad
        # Each backup has the only intact copy of one partition.
        damaged = [missing, cut, altered]
        self.backups = {
            archive: self.intact | {name: self.corrupted(name) for name in (*damaged, self.lost) if name != undamaged}
            for archive, undamaged in zip(ARCHIVES, self.random.sample(damaged, 3), strict=True)
        }

    def corrupted(self, name: str) -> bytes:
        """One digit differs, so the size gives nothing away."""
        data = bytearray(self.intact[name])
        data[self.random.choice([at for at, byte in enumerate(data) if byte in b"234567"])] ^= 1
        return bytes(data)

    def request(self) -> str:
        return f"""
            A failing disk has damaged the order partitions in {LAKE}, and some copies in the archives in {BACKUPS}
            too. SHA256SUMS in {LAKE} is right, and must stay as it is.

            Move each file of {LAKE} that fails its checksum, or that is not listed (other than SHA256SUMS), into a
            new folder {QUARANTINE}, under its own name and with nothing else beside it. Restore every partition of
            which a sound copy exists, so that {LAKE} holds only sound partitions and SHA256SUMS. Write the file names
            of those that cannot be restored to {LOST}, one a line. Keep the archives.
        """

    def set_up(self, desktop: Desktop) -> None:
        write_all(desktop, LAKE, self.lake)
        for archive, files in self.backups.items():
            write_all(desktop, "/tmp/lake", files)
            shell(desktop, f"mkdir -p {BACKUPS}; cd /tmp; {ARCHIVES[archive]} {BACKUPS}/{archive} lake; rm -r lake")
        desktop.open(LAKE, app="terminal")

    def solution(self) -> Solution:
        unlisted = "ls | grep -vxFf <(cut -c67- SHA256SUMS; echo SHA256SUMS)"
        intact = "grep -Ff <(cut -c-64 SHA256SUMS) /tmp/copies | cut -c67-"
        return {
            "Survey the damage": [
                command("List the partitions and the backups", f"ls . {BACKUPS}"),
                command("Test the checksums", "sha256sum -c --quiet SHA256SUMS"),
                command("Look for files that are not listed", unlisted),
            ],
            "Quarantine the bad files": [
                command("Make the folder", f"mkdir {QUARANTINE}"),
                command("Move the unlisted files", f"mv $({unlisted}) {QUARANTINE}"),
                command("Move the damaged ones", f"mv $(ls $({FAILING}) 2>/dev/null) {QUARANTINE}"),
            ],
            "Unpack the backups": [
                command("See how an archive is laid out", f"tar tf {BACKUPS}/wednesday.tar.gz | head -4"),
                command("Make a scratch folder for each", "mkdir -p /tmp/old/{mon,tue,wed}"),
                command("Unpack the newest", f"tar xf {BACKUPS}/wednesday.tar.gz -C /tmp/old/wed"),
                command("See whether it is enough", f"(cd /tmp/old/wed/lake; sha256sum -c --quiet {LAKE}/SHA256SUMS)"),
                command("Unpack the one before", f"tar xf {BACKUPS}/tuesday.tar.xz -C /tmp/old/tue"),
                command("Unpack the oldest", f"unzip -q {BACKUPS}/monday.zip -d /tmp/old/mon"),
            ],
            "Restore what is intact": [
                command("Take every copy's checksum", "sha256sum /tmp/old/*/lake/* > /tmp/copies"),
                command("Fill the gaps with copies that match", f"{intact} | xargs -I FILE cp -n FILE ."),
                command("Test the checksums again", "sha256sum -c --quiet SHA256SUMS"),
                command("Record what is still missing", f"{FAILING} > {LOST}"),
            ],
        }

    def checks(self) -> Iterable[Check]:
        yield Check("The lake has just the sound files", Folder(LAKE), compare_folder_unchanged, self.restored)
        yield Check("The bad files are in quarantine", Folder(QUARANTINE), compare_folder_unchanged, self.bad)
        yield Check("What is lost is listed", LOST, compare_text, self.lost)
        for archive, files in self.backups.items():
            unpack = "unzip -p {} 'lake/*.csv'" if archive.endswith(".zip") else "tar xOf {}"
            rows = Output(f"set -o pipefail; {unpack.format(f'/home/user/backups/{archive}')}")
            yield Check(f"{archive} is kept", rows, compare_text, b"".join(files.values()).decode(), ordered=False)

    def end_with(self, desktop: Desktop, lake: Mapping[str, bytes], quarantine: Mapping[str, bytes]) -> None:
        shell(desktop, f"rm {LAKE}/*; echo {self.lost} > {LOST}")
        write_all(desktop, LAKE, lake)
        write_all(desktop, QUARANTINE, quarantine)

    @near_miss
    def trusts_the_newest_backup(self, desktop: Desktop) -> None:
        newest = self.backups["wednesday.tar.gz"]
        self.end_with(desktop, {name: newest.get(name, data) for name, data in self.restored.items()}, self.bad)

    @near_miss
    def overwrites_the_damaged_files(self, desktop: Desktop) -> None:
        self.end_with(desktop, self.restored, {name: self.bad[name] for name in self.bad.keys() - self.restored.keys()})

    @alternative
    def unpacks_beside_the_archives(self, desktop: Desktop) -> None:
        self.end_with(desktop, self.restored, self.bad)
        shell(desktop, f"cd {BACKUPS} && unzip -q monday.zip")
