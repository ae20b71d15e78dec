import threading
import time
from concurrent.futures import ThreadPoolExecutor

from wordpin.pipeline.flows.resources import Need, Resources


def test_stages_stay_within_the_cores_and_never_share_a_gpu():
    resources, holders, seen = Resources(4, ["0", "3"]), [], []

    def work(need):
        with resources.hold(need) as variables:
            own = (min(need.cores, 4), variables.get("CUDA_VISIBLE_DEVICES", "").replace(",", ""))
            holders.append(own)
            seen.append(list(holders))
            time.sleep(0.005)
            holders.remove(own)

    with ThreadPoolExecutor(20) as pool:
        list(pool.map(work, [Need(1, 1), Need(2, 0), Need(1, 2), Need(9, 0), Need(1, 1)] * 4))
    assert max(sum(cores for cores, _ in moment) for moment in seen) == 4
    assert {"".join(sorted("".join(gpus for _, gpus in moment))) for moment in seen} <= {"", "0", "3", "03"}
    assert any(len(gpus) == 2 for moment in seen for _, gpus in moment)


def test_stages_that_fit_run_side_by_side():
    resources, meeting = Resources(2, ["0", "1"]), threading.Barrier(2, timeout=30)

    def work(_):
        with resources.hold(Need(1, 1)) as variables:
            meeting.wait()
            return variables["CUDA_VISIBLE_DEVICES"]

    with ThreadPoolExecutor(2) as pool:
        assert set(pool.map(work, range(2))) == {"0", "1"}
