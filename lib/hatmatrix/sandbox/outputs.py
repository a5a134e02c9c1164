"""Converting a kernel's untrusted messages into notebook outputs, within size limits."""

from typing import Any

from hatmatrix.sandbox.job import MB, CellResult
from hatmatrix.sandbox.reason_codes import CellCode

type Output = dict[str, Any]

MAX_STREAM_CHARACTERS = 100_000  # characters for each stream of one cell
MAX_OUTPUT_COUNT = 500  # for one cell
MAX_TEST_OUTPUT_BYTES = 2 * MB  # per test cell, so that other output cannot displace an answer
MAX_LINE_LENGTH = 2000


def build_error_output(name: str, value: str, traceback: list[str] | None = None) -> Output:
    lines = [line[:MAX_LINE_LENGTH] for line in (traceback or [])[-50:]] or [
        f"{name}: {value}"[:MAX_LINE_LENGTH]
    ]
    return {
        "output_type": "error",
        "ename": name[:100],
        "evalue": value[:MAX_LINE_LENGTH],
        "traceback": lines,
    }


def build_stopped_output() -> Output:
    """Return the error output of a stopped cell. Its result has the reason."""
    return build_error_output("CellStopped", "This cell was stopped before it finished.")


class OutputRecorder:
    """Collects one notebook's outputs, up to `max_bytes`."""

    def __init__(self, max_bytes: float) -> None:
        self.remaining_bytes = max_bytes
        self.displays: dict[str, list[Output]] = {}
        self.start_cell(CellResult(), is_test=False)

    def start_cell(self, result: CellResult, is_test: bool) -> None:
        self.result, self.is_test = result, is_test
        if is_test:  # or later code could copy a hidden test into an earlier cell's display
            self.displays.clear()
        self.remaining_test_bytes = MAX_TEST_OUTPUT_BYTES
        self.stream_lengths = {"stdout": 0, "stderr": 0}
        self.clear_pending = False

    def record_message(self, message_type: str, content: dict[str, Any], size: int) -> None:
        if message_type == "clear_output" and not self.is_test:
            self.clear_pending = True
            if not content.get("wait"):
                self._clear_outputs()
        elif message_type == "stream":
            self._record_stream(
                "stderr" if content["name"] == "stderr" else "stdout", str(content["text"])
            )
        elif message_type == "error":
            self.record_error(content)
        elif message_type in ("display_data", "execute_result", "update_display_data"):
            self._record_display(message_type, content, size)

    def record_error(self, content: dict[str, Any]) -> None:
        """Record the cell's first error, whether the kernel showed it or only replied with it."""
        if not any(output["output_type"] == "error" for output in self.result.outputs):
            lines = [str(line) for line in content.get("traceback") or []]
            self._append_output(
                build_error_output(str(content.get("ename")), str(content.get("evalue")), lines)
            )

    def record_lost_messages(self) -> None:
        """Record that messages were dropped. A test cell fails, since its output is incomplete."""
        self.result.stop_reason = CellCode.OUTPUT_LIMIT()
        if self.is_test:
            self.record_error(build_stopped_output())

    def _record_stream(self, name: str, text: str) -> None:
        truncated = text[: max(0, MAX_STREAM_CHARACTERS - self.stream_lengths[name])]
        self.stream_lengths[name] += len(truncated)
        if len(truncated) < len(text):
            self.result.stop_reason = CellCode.OUTPUT_LIMIT()
        if truncated and (self.is_test or self._reserve_bytes(len(truncated))):
            previous = (
                self.result.outputs[-1] if self.result.outputs and not self.clear_pending else {}
            )
            if previous.get("name") == name:
                previous["text"] += truncated
            else:
                self._append_output({"output_type": "stream", "name": name, "text": truncated})

    def _record_display(self, message_type: str, content: dict[str, Any], size: int) -> None:
        data = {
            mime: value
            for mime, value in content["data"].items()
            if isinstance(value, str) or mime.endswith("+json")
        }
        if not self._reserve_bytes(size):
            if message_type != "execute_result" or not self.is_test:
                return
            data = {
                "text/plain": data.get("text/plain", "")[:MAX_LINE_LENGTH]
            }  # it may be partial credit
        display_id = str((content.get("transient") or {}).get("display_id", ""))
        if message_type == "update_display_data":
            for displayed in self.displays.get(display_id, []):
                displayed["data"] = data
            return
        output: Output = {"output_type": message_type, "data": data, "metadata": {}}
        if message_type == "execute_result":
            output["execution_count"] = None
        self._append_output(output)
        if display_id:
            self.displays.setdefault(display_id, []).append(output)

    def _reserve_bytes(self, size: int) -> bool:
        remaining_bytes = self.remaining_test_bytes if self.is_test else self.remaining_bytes
        if size > remaining_bytes or (
            len(self.result.outputs) >= MAX_OUTPUT_COUNT and not self.is_test
        ):
            self.result.stop_reason = CellCode.OUTPUT_LIMIT()
            return False
        if self.is_test:
            self.remaining_test_bytes -= size
        else:
            self.remaining_bytes -= size
        return True

    def _append_output(self, output: Output) -> None:
        if self.clear_pending:
            self._clear_outputs()
        self.result.outputs.append(output)

    def _clear_outputs(self) -> None:
        self.result.outputs.clear()
        self.clear_pending = False
