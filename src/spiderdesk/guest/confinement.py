"""Leaves a process able to compute and to use the descriptors that it has, and no more. The kernel enforces that."""

import ctypes
import errno
import importlib
import struct
import termios

NOTE = "in the gui track, code can compute and use the keyboard and mouse, but not files, processes or sockets"

# A confined process cannot read a module's file, so those that computing needs are loaded before.
_MODULES = """
    base64 bisect calendar collections copy csv dataclasses datetime decimal enum fractions functools heapq itertools
    json math operator pprint random re statistics string textwrap typing unicodedata _strptime
    difflib hashlib html shlex uuid
    encodings.ascii encodings.latin_1 encodings.cp1252 encodings.unicode_escape encodings.utf_16 encodings.utf_8_sig
"""
# By their numbers on x86-64.
_ALLOWED = {
    "descriptors": {"read": 0, "write": 1, "close": 3, "poll": 7, "sendto": 44, "recvfrom": 45, "pselect6": 270},
    "memory": {"mmap": 9, "mprotect": 10, "munmap": 11, "brk": 12, "mremap": 25, "madvise": 28, "futex": 202},
    "signals": {"rt_sigaction": 13, "rt_sigprocmask": 14, "rt_sigreturn": 15, "sigaltstack": 131, "restart": 219},
    "time": {"nanosleep": 35, "gettimeofday": 96, "time": 201, "clock_gettime": 228, "clock_nanosleep": 230},
    "itself": {"sched_yield": 24, "getpid": 39, "exit": 60, "gettid": 186, "exit_group": 231, "getrandom": 318},
}
_IOCTL = 16

# Classic BPF, over the kernel's `struct seccomp_data`.
_LOAD, _IF_EQUAL, _RETURN = 0x20, 0x15, 0x06
_NUMBER, _ARCHITECTURE, _SECOND_ARGUMENT = 0, 4, 24
_X86_64 = 0xC000003E
_ALLOW, _REFUSE = 0x7FFF0000, 0x00050000 | errno.EPERM
_PR_SET_NO_NEW_PRIVS, _PR_SET_SECCOMP, _SECCOMP_MODE_FILTER = 38, 22, 2


def load_modules() -> None:
    for name in _MODULES.split():
        importlib.import_module(name)


def confine() -> None:
    """For good. Any other system call then fails with EPERM."""
    program = [(_LOAD, 0, 0, _ARCHITECTURE), (_IF_EQUAL, 1, 0, _X86_64), (_RETURN, 0, 0, _REFUSE)]
    program.append((_LOAD, 0, 0, _NUMBER))
    for number in (number for group in _ALLOWED.values() for number in group.values()):
        program += [(_IF_EQUAL, 0, 1, number), (_RETURN, 0, 0, _ALLOW)]
    # A socket's timeout needs this one. Others could signal a process.
    program += [(_IF_EQUAL, 0, 3, _IOCTL), (_LOAD, 0, 0, _SECOND_ARGUMENT), (_IF_EQUAL, 0, 1, termios.FIONBIO)]
    program += [(_RETURN, 0, 0, _ALLOW), (_RETURN, 0, 0, _REFUSE)]
    instructions = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *each) for each in program))
    header = struct.pack("HP", len(program), ctypes.addressof(instructions))
    prctl = ctypes.CDLL(None, use_errno=True).prctl
    if prctl(_PR_SET_NO_NEW_PRIVS, *map(ctypes.c_ulong, (1, 0, 0, 0))) or prctl(
        _PR_SET_SECCOMP, ctypes.c_ulong(_SECCOMP_MODE_FILTER), header
    ):
        raise RuntimeError(f"the code was not run, because it could not be confined (errno {ctypes.get_errno()})")
