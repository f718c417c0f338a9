import gc
import time
from concurrent.futures import ThreadPoolExecutor

from ea_dgl.common.imports import imports_in


def test_threads_may_read_imports_while_the_collector_switches_between_them():
    def read_at(depth):
        return read_at(depth - 1) if depth else imports_in("import a\n" + "b = [c(d)]\n" * 500)

    def let_others_run(*_):
        time.sleep(0.0005)

    gc.callbacks.append(let_others_run)
    try:
        with ThreadPoolExecutor(4) as pool:
            assert list(pool.map(read_at, range(12))) == [{"a"}] * 12
    finally:
        gc.callbacks.remove(let_others_run)
