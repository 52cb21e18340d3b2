"""What `watch` does with a table, in pandas: python3 _watch_peer.py TABLE ADDRESS FIRST_FRAME

It reads and hashes the file, and sends each frame from the given one on as bare numbers with their CRC-32. It
waits for no answer. It prints the CPU seconds that this takes, without the start of Python and pandas.
"""
import hashlib
import io
import sys
import time
import zlib
from pathlib import Path

import numpy as np
import pandas as pd
import zmq


def send_s(path: Path, socket: "zmq.Socket[bytes]", first_frame: int, low_memory: bool) -> float:
    start_s = time.process_time()
    data = path.read_bytes()
    socket.send(hashlib.sha256(data).digest())
    table = pd.read_csv(io.BytesIO(data), low_memory=low_memory).to_numpy()
    for frame in np.split(table, np.flatnonzero(np.diff(table[:, 1])) + 1)[first_frame:]:
        cells = frame.tobytes()
        socket.send(cells + zlib.crc32(cells).to_bytes(4, "little"))
    # ZeroMQ's thread does the sending.
    time.sleep(0.2)
    return time.process_time() - start_s


if __name__ == "__main__":
    table_path, address, first = sys.argv[1:]
    with zmq.Context() as context, context.socket(zmq.PUSH) as sender:
        sender.connect(address)
        print(min(send_s(Path(table_path), sender, int(first), low) for low in (True, False, True)))
