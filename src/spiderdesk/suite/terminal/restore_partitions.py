import hashlib
from collections.abc import Iterable, Mapping

from spiderdesk.checks import compare_folder_unchanged, compare_text
from spiderdesk.company import YEAR, csv_file
from spiderdesk.desktop import Desktop
from spiderdesk.suite.terminal import command, shell, write_all
from spiderdesk.tasks import Check, Folder, Solution, Task, alternative, near_miss

LAKE, BACKUPS, QUARANTINE, LOST = "~/lake", "~/backups", "~/quarantine", "~/lost.txt"
DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
PACKERS = {"zip": "zip -qr", "tar.xz": "tar cJf", "tar.gz": "tar czf"}
FAILING = "sha256sum -c SHA256SUMS 2>/dev/null | awk -F: '/FAILED/ {print $1}'"


class RestorePartitions(Task):
    category, interface, apps = "warehousing", "cli", ("terminal",)
    version = 2
    seed_changes_work = True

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
        days = sorted(self.random.sample(DAYS, 3), key=DAYS.index)
        self.archives = [f"{day}.{kind}" for day, kind in zip(days, self.random.sample(list(PACKERS), 3), strict=True)]
        self.backups = {
            archive: self.intact | {name: self.corrupted(name) for name in (*damaged, self.lost) if name != undamaged}
            for archive, undamaged in zip(self.archives, self.random.sample(damaged, 3), strict=True)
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
            which an intact copy exists, so that {LAKE} has only intact partitions and SHA256SUMS. Write the file
            names of those that cannot be restored to {LOST}, one a line. Keep the archives.
        """

    def set_up(self, desktop: Desktop) -> None:
        write_all(desktop, LAKE, self.lake)
        for archive, files in self.backups.items():
            write_all(desktop, "/tmp/lake", files)
            packer = PACKERS[archive.partition(".")[2]]
            shell(desktop, f"mkdir -p {BACKUPS}; cd /tmp; {packer} {BACKUPS}/{archive} lake; rm -r lake")
        desktop.open(LAKE, app="terminal")

    def unpacking(self, index: int, folder: str) -> str:
        archive = f"{BACKUPS}/{self.archives[index]}"
        return f"unzip -q {archive} -d {folder}" if archive.endswith(".zip") else f"tar xf {archive} -C {folder}"

    def solution(self) -> Solution:
        unlisted = "ls | grep -vxFf <(cut -c67- SHA256SUMS; echo SHA256SUMS)"
        intact = "grep -Ff <(cut -c-64 SHA256SUMS) /tmp/copies | cut -c67-"
        return {
            "Survey the damage": [
                command("List the partitions and the backups", f"ls . {BACKUPS}"),
                command("Test the checksums with sha256sum", "sha256sum -c --quiet SHA256SUMS"),
                command("Look for files that are not listed", unlisted),
            ],
            "Quarantine the bad files": [
                command("Make the quarantine folder", f"mkdir {QUARANTINE}"),
                command("Move the unlisted files", f"mv $({unlisted}) {QUARANTINE}"),
                command("Move the damaged ones", f"mv $(ls $({FAILING}) 2>/dev/null) {QUARANTINE}"),
            ],
            "Unpack the backups": [
                command("Make a scratch folder for each archive", "mkdir -p /tmp/old/{0,1,2}"),
                command("Unpack the newest, with tar or unzip", self.unpacking(2, "/tmp/old/2")),
                command("See how it is laid out", "find /tmp/old/2 | head -4"),
                command("See whether it is enough", f"(cd /tmp/old/2/lake; sha256sum -c --quiet {LAKE}/SHA256SUMS)"),
                command("Unpack the one before", self.unpacking(1, "/tmp/old/1")),
                command("Unpack the oldest", self.unpacking(0, "/tmp/old/0")),
            ],
            "Restore what is intact": [
                command("Take every copy's checksum", "sha256sum /tmp/old/*/lake/* > /tmp/copies"),
                command(
                    "Fill the gaps with the copies whose checksums are listed", f"{intact} | xargs -I FILE cp -n FILE ."
                ),
                command("Test the checksums again", "sha256sum -c --quiet SHA256SUMS"),
                command("Record what is still missing", f"{FAILING} > {LOST}"),
            ],
        }

    def may_change(self) -> Iterable[str]:
        damaged = {name for name, _ in self.lake.items() ^ self.restored.items()}
        return [*(f"{LAKE}/{name}" for name in sorted(damaged)), QUARANTINE, LOST]

    def checks(self) -> Iterable[Check]:
        yield Check("The lake has just the intact files", Folder(LAKE), compare_folder_unchanged, self.restored)
        yield Check("The bad files are in quarantine", Folder(QUARANTINE), compare_folder_unchanged, self.bad)
        yield Check("What is lost is listed", LOST, compare_text, self.lost)

    def end_with(self, desktop: Desktop, lake: Mapping[str, bytes], quarantine: Mapping[str, bytes]) -> None:
        shell(desktop, f"rm {LAKE}/*; echo {self.lost} > {LOST}")
        write_all(desktop, LAKE, lake)
        write_all(desktop, QUARANTINE, quarantine)

    @near_miss
    def trusts_the_newest_backup(self, desktop: Desktop) -> None:
        newest = self.backups[self.archives[-1]]
        self.end_with(desktop, {name: newest.get(name, data) for name, data in self.restored.items()}, self.bad)

    @near_miss
    def overwrites_the_damaged_files(self, desktop: Desktop) -> None:
        self.end_with(desktop, self.restored, {name: self.bad[name] for name in self.bad.keys() - self.restored.keys()})

    @alternative
    def unpacks_beside_the_archives(self, desktop: Desktop) -> None:
        self.end_with(desktop, self.restored, self.bad)
        shell(desktop, self.unpacking(0, BACKUPS))
