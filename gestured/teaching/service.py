"""Teaching as a service: it owns the recording or training under way, and pages only watch and ask."""

import asyncio
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import ExitStack, aclosing, asynccontextmanager
from typing import Any

from gestured.errors import InputError
from gestured.protocol.control import Control, NoAnswer
from gestured.teaching import catalog, lesson_store
from gestured.teaching.folders import Folders
from gestured.teaching.lesson import Lesson
from gestured.teaching.question import Answers
from gestured.teaching.session import for_source, record_takes
from gestured.teaching.takes import TakeFolder, revision
from gestured.teaching.threads import uninterrupted
from gestured.teaching.trainer import check_trainable, saved_result, train_and_use


class TeachingService:
    """Requests are taken in turn, and one for what is already under way or done changes nothing."""

    def __init__(self, folders: Folders, messages: str, control: Control) -> None:
        self.folders, self._messages, self._control = folders, messages, control
        #: What is under way: its `step` and `lesson`, with the `cue` or the `progress`.
        self.work: dict[str, Any] | None = None
        #: Why the last work ended early, if it did.
        self.problem = ""
        self._task: asyncio.Task[None] | None = None
        self._turn = asyncio.Lock()
        self._watchers: set[asyncio.Event] = set()

    @asynccontextmanager
    async def watch(self) -> AsyncIterator[asyncio.Event]:
        """The event is set on each change. Recording stops when nobody is left to see its prompts."""
        changed = asyncio.Event()
        self._watchers.add(changed)
        try:
            yield changed
        finally:
            self._watchers.remove(changed)
            if not self._watchers and self.work and self.work["step"] == "perform":
                await self.stop()

    async def record(self, lesson: Lesson, answers: Answers) -> None:
        async with self._turn:
            if self._is_doing("perform", lesson.name):
                return
            lesson = for_source(lesson, (await asyncio.to_thread(self._control.status)).source)
            with self._locked() as held:
                await asyncio.to_thread(catalog.check_letter_case, self.folders, lesson.name)
                root = self.folders.takes
                takes = await uninterrupted(lambda: lesson_store.begin(root, lesson, answers, to_record=True))
                self._start("perform", takes, self._record(takes), held.pop_all())

    async def train(self, name: str, seen: str | None, answers: Answers) -> None:
        """`seen` is the revision of the takes that were reviewed."""
        async with self._turn:
            if self._is_doing("train", name):
                return
            takes = await asyncio.to_thread(TakeFolder.open, self.folders.takes, name)
            with self._locked() as held:
                if seen not in (None, revision(takes.folder)):
                    raise InputError(f"the takes of {name} have changed; look at them again")
                if not await asyncio.to_thread(saved_result, takes, self.folders):
                    await asyncio.to_thread(check_trainable, takes, self.folders, answers)
                    self._start("train", takes, self._train(takes), held.pop_all())

    async def change(self, change: Callable[[], object]) -> None:
        """Call a function that changes takes or models, with every other change locked out."""
        async with self._turn:
            with self._locked():
                await uninterrupted(change)
            self.problem = ""
            self._announce()

    async def stop(self) -> None:
        """End the recording or training. It returns once every take is on the disk."""
        async with self._turn:
            if self._task:
                self._task.cancel()
                await asyncio.wait([self._task])

    def _is_doing(self, step: str, name: str) -> bool:
        return self.work is not None and (self.work["step"], self.work["lesson"].name) == (step, name)

    def _locked(self) -> ExitStack:
        held = ExitStack()
        held.enter_context(lesson_store.locked(self.folders.takes))
        return held

    def _start(self, step: str, takes: TakeFolder, work: Coroutine[Any, Any, None], held: ExitStack) -> None:
        def end(task: asyncio.Task[None]) -> None:
            held.close()
            self.work = self._task = None
            self._announce()
            try:
                if not task.cancelled():
                    task.result()
            except (InputError, NoAnswer) as error:
                self.problem = str(error)
            except Exception:
                self.problem = "teaching failed; the daemon's log says why"
                raise

        self.work, self.problem = {"step": step, "lesson": takes.lesson}, ""
        self._task = asyncio.create_task(work)
        self._task.add_done_callback(end)
        self._announce()

    async def _record(self, takes: TakeFolder) -> None:
        async with aclosing(record_takes(takes, self._messages, self._control)) as cues:
            async for cue in cues:
                self._announce(cue=cue._asdict())

    async def _train(self, takes: TakeFolder) -> None:
        def report(what: str, fraction: float) -> None:
            self._announce(progress={"what": what, "fraction": fraction})

        await train_and_use(takes, self.folders, self._control, report)

    def _announce(self, **news: object) -> None:
        self.work = self.work and self.work | news
        for changed in self._watchers:
            changed.set()
