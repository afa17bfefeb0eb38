import subprocess
import sys

FIRST_FRAMES = """
import gc, pickle, numba
from types import SimpleNamespace
from gestured.service.config import load_config
from gestured.service.capture_process import Batch
from gestured.service.daemon_pipeline import DaemonPipeline
from gestured.service.resources import load_resources
from gestured.simulation import perform

def kernels():
    found = (each for each in gc.get_objects() if isinstance(each, numba.core.dispatcher.Dispatcher))
    return {(each.py_func, str(types)) for each in found for types in each.signatures}

recording = perform(1, 20).recording
sink = SimpleNamespace(wants=lambda topic: topic != "frame", send=lambda message: None)
pipeline = DaemonPipeline(load_resources(load_config(None, {})), sink)
assert (ready := kernels())
for frame in recording:
    pipeline.push_arrival(pickle.loads(pickle.dumps(frame, pickle.HIGHEST_PROTOCOL)))
pipeline.push_batch(Batch(recording, 0))
assert kernels() == ready, kernels() - ready
"""


def test_no_frame_waits_for_a_kernel_to_be_compiled():
    """That can take longer than a watchdog allows, and a daemon that is killed for it caches nothing."""
    subprocess.run([sys.executable, "-c", FIRST_FRAMES], check=True)
