"""What the tests do differently in a build tree with sanitizers, and nothing in any other."""

import re
from pathlib import Path

REPORT = re.compile(r"(ERROR|WARNING|FATAL): \w+Sanitizer|Sanitizer: CHECK|: runtime error: ")
SUPPRESSIONS = Path(__file__).resolve().with_name("tsan.supp")


class Sanitizers:
    def __init__(self, c_flags):
        self.flags = re.findall(r"-f(?:no-)?sanitize\S*", c_flags)
        self.names = set(",".join(re.findall(r"-fsanitize=(\S+)", c_flags)).split(",")) - {""}
        if "thread" in self.names:
            # The profiler's pthread_create must come before TSan's, or its code starts a thread
            # that TSan has not seen. Given the plain flag, GCC would link the runtime first.
            self.flags = ["-Wp,-fsanitize=thread", "-ltsan"]

    def variables(self, logs):
        """Each process with a report writes it to `logs`.PID."""
        if not self.names:
            return {}
        # Tests crash and signal their programs on purpose, and check how they end.
        common = f"log_path={logs}:handle_segv=0:handle_sigbus=0:handle_sigfpe=0:use_sigaltstack=0"
        # MPI leaks from plugins that it has unloaded, and tests preload libraries of their own.
        asan = "detect_leaks=0:verify_asan_link_order=0:detect_stack_use_after_return=1"
        # A stack that has left TSan's history would match no suppression.
        tsan = "history_size=7:atexit_sleep_ms=0"
        return {
            "ASAN_OPTIONS": f"{common}:{asan}",
            "UBSAN_OPTIONS": f"{common}:print_stacktrace=1",
            "TSAN_OPTIONS": f"{common}:suppressions={SUPPRESSIONS}:{tsan}",
        }

    def reports(self, logs, errors):
        """GCC's UBSan, and the helper with its bare environment, write to standard error."""
        if not self.names:
            return []
        files = [path.read_text(errors="replace") for path in logs.parent.glob(f"{logs.name}.*")]
        return [text for text in files + errors if REPORT.search(text)]
