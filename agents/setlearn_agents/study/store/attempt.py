"""One call that runs a study, and which stored results it may serve."""

import json
import uuid
from contextlib import suppress
from pathlib import Path

from setlearn_agents.output.files import write_atomically
from setlearn_agents.study.store.soundness import DAMAGE


class Attempt:
    """Each stored run and search has the `id` of the attempt that made it.

    No key can follow all that a user's code reads, so its results are served only with `reuse`,
    or to finish their own study. Until a study is finished, the file `mark` lists its attempts.
    """

    def __init__(self, mark: Path | None, fresh: bool, reuse: bool) -> None:
        self.id = uuid.uuid4().hex
        self.mark = mark
        self.fresh = fresh
        self.reuse = reuse
        self.interrupted: list[str] = []
        if mark and not fresh:
            with suppress(OSError, *DAMAGE):
                stored = json.loads(mark.read_bytes())
                self.interrupted = list(stored["attempts"])
                self.fresh = bool(stored["fresh"])

    def may_serve(self, attempt: str, users_code: bool) -> bool:
        """Whether a result that this other attempt made may stand, if its replay agrees."""
        if attempt in self.interrupted:
            return True
        return not self.fresh and (self.reuse or not users_code)

    def begin(self) -> None:
        if self.mark:
            fields = {"attempts": [*self.interrupted, self.id], "fresh": self.fresh}
            write_atomically(self.mark, json.dumps(fields).encode())

    def end(self) -> None:
        if self.mark:
            self.mark.unlink(missing_ok=True)
