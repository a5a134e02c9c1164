"""The kernel client. It bounds the size of each message, and polls the monitor while it waits."""

import json
import sys
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import zmq
from jupyter_client.connect import write_connection_file
from jupyter_client.session import Session

from hatmatrix.sandbox.job import MB, TEST_CELL_ID, CellRequest
from hatmatrix.sandbox.launcher import KernelPaths
from hatmatrix.sandbox.outputs import OutputRecorder
from hatmatrix.sandbox.resource_monitor import POLL_SECONDS, ResourceMonitor

MAX_MESSAGE_BYTES = 16 * MB
MAX_QUEUED_MESSAGES = 16
POLL_MILLISECONDS = int(1000 * POLL_SECONDS)
PROBE_DELAY_SECONDS = 0.5
MAX_UNSEEN_PROBES = 4  # answered on `shell` with no status on `iopub`, which is then disconnected


class KernelClient:
    def __init__(
        self, session: Session, shell: zmq.Socket, iopub: zmq.Socket, monitor: ResourceMonitor
    ) -> None:
        self.session, self.shell, self.iopub, self.monitor = session, shell, iopub, monitor
        self.poller = zmq.Poller()
        self.poller.register(shell, zmq.POLLIN)
        self.poller.register(iopub, zmq.POLLIN)

    def wait_until_ready(self) -> None:
        """Wait for the kernel's `iopub_welcome`, after which no output can be missed."""
        while not self.iopub.poll(POLL_MILLISECONDS):
            self.monitor.enforce_limits()
        self._send_request("kernel_info_request", {})
        while not self.shell.poll(POLL_MILLISECONDS):
            self.monitor.enforce_limits()

    def execute_cell(self, cell: CellRequest, recorder: OutputRecorder) -> None:
        """Execute `cell`, and pass its output messages to `recorder`."""
        options = {"silent": False, "allow_stdin": False, "stop_on_error": False}
        content = {"code": cell.code, "store_history": True, **options}
        cell_id = TEST_CELL_ID if cell.test else None
        request_id = self._send_request("execute_request", content, cell_id)
        reply: dict[str, Any] | None = None
        is_idle, probe_ids, probe_reply_count = False, set(), 0
        last_activity = time.monotonic()
        while reply is None or not is_idle:
            for message_type, parent_id, content, size in self._receive_messages():
                last_activity = time.monotonic()
                if message_type == "execute_reply" and parent_id == request_id:
                    reply = content
                elif message_type == "kernel_info_reply":
                    probe_reply_count += parent_id in probe_ids
                elif message_type == "status":
                    ended = parent_id == request_id and content.get("execution_state") == "idle"
                    is_idle = is_idle or ended or parent_id in probe_ids
                elif parent_id == request_id:
                    with suppress(LookupError, TypeError, AttributeError):
                        recorder.record_message(message_type, content, size)
            # A full queue or an oversized message can drop the cell's idle status.
            is_silent = time.monotonic() > last_activity + PROBE_DELAY_SECONDS
            if reply is not None and not is_idle and is_silent:
                if probe_reply_count >= MAX_UNSEEN_PROBES:
                    self._reconnect_iopub()
                    recorder.record_lost_messages()
                probe_ids.add(self._send_request("kernel_info_request", {}))
                last_activity = time.monotonic()
            self.monitor.enforce_limits()
        if reply.get("status") != "ok":
            recorder.record_error(reply)

    def _reconnect_iopub(self) -> None:
        """ZeroMQ closes a connection permanently when a message exceeds `maxmsgsize`."""
        endpoint = self.iopub.getsockopt_string(zmq.LAST_ENDPOINT)
        with suppress(zmq.ZMQError):
            self.iopub.disconnect(endpoint)
        self.iopub.connect(endpoint)

    def _send_request(
        self, message_type: str, content: dict[str, Any], cell_id: str | None = None
    ) -> str:
        message = self.session.msg(message_type, content, metadata={"cellId": cell_id})
        with suppress(zmq.Again):  # the kernel has died, which the monitor reports
            self.shell.send_multipart(self.session.serialize(message), zmq.NOBLOCK)
        return message["msg_id"]

    def _receive_messages(self) -> Iterator[tuple[str, str, dict[str, Any], int]]:
        """Yield each pending message's type, its request's id, its content and its size."""
        for socket, _ in self.poller.poll(POLL_MILLISECONDS):
            with suppress(ValueError, LookupError, TypeError, RecursionError):
                _, parts = self.session.feed_identities(socket.recv_multipart())
                header, parent, content = (_parse_frame(parts[index]) for index in (1, 2, 4))
                yield str(header["msg_type"]), str(parent["msg_id"]), dict(content), len(parts[4])


def _parse_frame(frame: Any) -> Any:
    return json.loads(frame.decode(errors="replace"), parse_constant=lambda _: None)


@contextmanager
def open_channels(paths: KernelPaths) -> Iterator[tuple[Session, zmq.Socket, zmq.Socket]]:
    """Write `paths.connection_file`, and yield the session and its shell and iopub sockets."""
    session = Session(key=uuid.uuid4().hex.encode())
    transport, ip = (
        ("tcp", "127.0.0.1") if sys.platform == "win32" else ("ipc", paths.socket_directory / "k")
    )
    _, info = write_connection_file(
        str(paths.connection_file), ip=str(ip), key=session.key, transport=transport
    )
    context: zmq.Context = zmq.Context.instance()
    with context.socket(zmq.DEALER) as shell, context.socket(zmq.SUB) as iopub:
        iopub.subscribe(b"")
        for socket, port in [(shell, info["shell_port"]), (iopub, info["iopub_port"])]:
            socket.linger, socket.reconnect_ivl = 0, 5
            socket.maxmsgsize, socket.rcvhwm = MAX_MESSAGE_BYTES, MAX_QUEUED_MESSAGES
            socket.connect(f"ipc://{ip}-{port}" if transport == "ipc" else f"tcp://{ip}:{port}")
        yield session, shell, iopub
