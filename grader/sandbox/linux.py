"""Linux's confinement: Landlock for files, seccomp for everything else, and no capabilities."""

import ctypes
import errno
import os
import struct
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from grader.sandbox import paths

PR_SET_PDEATHSIG, PR_SET_SECCOMP, PR_SET_CHILD_SUBREAPER, PR_SET_NO_NEW_PRIVS = 1, 22, 36, 38
SECCOMP_MODE_FILTER = 2
CAPABILITY_VERSION_3 = 0x20080522
# CLONE_THREAD | CLONE_FILES, and the namespace flags, which must be clear.
THREAD, NAMESPACES = 0x10400, 0x7E020000

ALLOWED = """
    read readv pread64 write writev pwrite64 lseek close dup dup2 dup3 pipe pipe2 fsync fdatasync
    stat lstat fstat newfstatat statx access faccessat faccessat2 readlink readlinkat getdents64
    getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2 ftruncate
    brk mmap munmap mremap mprotect madvise msync mbind
    futex set_robust_list set_tid_address rseq sched_yield sched_getaffinity getcpu
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall alarm setitimer getitimer
    poll ppoll select pselect6 pause nanosleep clock_nanosleep
    clock_gettime clock_getres gettimeofday time times getrusage getrlimit
    getpid getppid gettid getuid geteuid getgid getegid uname sysinfo getrandom exit exit_group
""".split()  # noqa: SIM905

libc = ctypes.CDLL(None, use_errno=True)


def checked(result: int) -> None:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


def prctl(option: int, *arguments: int) -> None:
    checked(libc.prctl(option, *map(ctypes.c_ulong, (*arguments, 0, 0, 0)[:4])))


def drop_privileges() -> None:
    prctl(PR_SET_NO_NEW_PRIVS, 1)
    checked(libc.capset(struct.pack("Ii", CAPABILITY_VERSION_3, 0), bytes(24)))


def file_rules(scratch: Path, private: list[Path], readable: list[Path]) -> Callable[[], None]:
    """Build the Landlock ruleset. Return the function that puts its caller under it."""
    from landlock import FSAccess, Ruleset

    # The package needs this flag, which a Python built on old headers (conda-forge's) lacks.
    vars(os).setdefault("O_PATH", 0o10000000)
    # The package takes any errno for a failure, even one left over from an earlier call.
    ctypes.set_errno(0)
    ruleset = Ruleset()
    hidden = [*private, *paths.solutions(), scratch.parent]
    imports = [*paths.import_folders(), paths.CS231N]
    for root in {*paths.libraries(), *imports, *readable}:
        for piece in paths.cover(root, hidden):
            listing = FSAccess.READ_DIR if piece.is_dir() else 0
            ruleset.allow(piece, rules=FSAccess.READ_FILE | listing)
    # Python must list a folder to import from it, so the names below these stay visible.
    ruleset.allow(*(f for f in imports if f.is_dir() and f not in hidden), rules=FSAccess.READ_DIR)
    ruleset.allow(os.devnull, rules=FSAccess.READ_FILE | FSAccess.WRITE_FILE)
    ruleset.allow(scratch, rules=FSAccess.all() & ~FSAccess.EXECUTE)

    def apply() -> None:
        ctypes.set_errno(0)
        ruleset.apply()

    return apply


def call_filter() -> Callable[[], None]:
    """Compile the seccomp filter. Return the function that puts its caller under it."""
    import fcntl
    import termios

    import pyseccomp as seccomp
    from pyseccomp import EQ, MASKED_EQ, Arg

    try:
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, 0)
    except OSError as error:
        if error.errno != errno.EFAULT:  # a kernel with filters gets as far as the null pointer
            raise

    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))
    allow = partial(rules.add_rule, seccomp.ALLOW)
    for name in ALLOWED:
        allow(name)
    # Before Linux 6.2, Landlock lets O_TRUNC empty a file that is opened only for reading.
    for name, flags in (("open", 1), ("openat", 2)):
        allow(name, Arg(flags, MASKED_EQ, os.O_TRUNC, 0))
        for mode in (os.O_WRONLY, os.O_RDWR):
            allow(name, Arg(flags, MASKED_EQ, os.O_ACCMODE, mode))
    for command in ("DUPFD", "DUPFD_CLOEXEC", "GETFD", "SETFD", "GETFL", "SETFL"):
        allow("fcntl", Arg(1, EQ, getattr(fcntl, f"F_{command}")))
    for request in (termios.FIOCLEX, termios.FIONCLEX, termios.FIONBIO):
        allow("ioctl", Arg(1, EQ, request))
    allow("prlimit64", Arg(0, EQ, 0), Arg(2, EQ, 0))  # reading its own limits
    allow("clone", Arg(0, MASKED_EQ, THREAD | NAMESPACES, THREAD))
    # A filter cannot see clone3's flags. On ENOSYS, libc falls back on clone.
    rules.add_rule(seccomp.ERRNO(errno.ENOSYS), "clone3")

    # rules.load() would compile the filter again in every worker.
    with tempfile.TemporaryFile() as file:
        rules.export_bpf(file)
        file.seek(0)
        code = file.read()

    def apply() -> None:
        instructions = ctypes.create_string_buffer(code)
        header = struct.pack("HP", len(code) // 8, ctypes.addressof(instructions))
        program = ctypes.create_string_buffer(header)
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, ctypes.addressof(program))

    return apply
