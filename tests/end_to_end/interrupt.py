"""Runs a stage again and again, and stops it each time at a random point. It prints how each try ended.

Each try is forked from this process, which has done the imports, so that the stops fall in the real work.
"""

import importlib
import os
import random
import resource
import runpy
import signal
import sys
import time
from pathlib import Path

import wordpin.pipeline.training.trainer
from wordpin.models.training.stepper import Stepper

WAYS = [*["SIGKILL"] * 20, "SIGINT", "full disk"]


def main():
    importlib.import_module("mlflow.store.tracking.sqlalchemy_store")
    step = Stepper.step  # without a pause, a fast machine would finish training before the last stop
    Stepper.step = lambda *arguments, **options: time.sleep(0.025) or step(*arguments, **options)
    sys.argv, draw = sys.argv[1:], random.Random(0)
    for way in WAYS:
        before = saved_at()
        if not (child := os.fork()):
            if way == "full disk":  # it fills up after MLflow's database has been opened
                fit = wordpin.pipeline.training.trainer.fit
                wordpin.pipeline.training.trainer.fit = lambda *arguments, fit=fit: limit_file_size() or fit(*arguments)
            runpy.run_path(sys.argv[0], run_name="__main__")
            return
        if way != "full disk":
            # One stop in four falls in the start-up; the others after some progress.
            if draw.random() > 0.25 or way == "SIGINT":
                wait_for_checkpoint(before)
            time.sleep(draw.random() * 0.05)
            os.kill(child, getattr(signal, way))
        print(way, os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)


def saved_at():
    return [path.stat().st_mtime_ns for path in Path(".wordpin/checkpoints").rglob("[!.]*.safetensors")]


def wait_for_checkpoint(before):
    deadline = time.monotonic() + 60
    while saved_at() == before and time.monotonic() < deadline:
        time.sleep(0.005)


def limit_file_size():
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))


main()
