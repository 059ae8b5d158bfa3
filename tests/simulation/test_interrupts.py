import sys
from itertools import count

from sim3d import Simulation


def test_ctrl_c_is_heard_at_any_call_of_a_step_and_a_snapshot():
    simulation = Simulation("crossroads")
    simulation.run(1), simulation.snapshot()
    for due in count():
        calls = count()

        def interrupt(frame, event, argument, due=due, calls=calls):
            if event == "call" and not frame.f_code.co_name.startswith("<") and next(calls) == due:
                raise KeyboardInterrupt

        try:
            sys.setprofile(interrupt)
            simulation.step(), simulation.snapshot()
        except KeyboardInterrupt:
            continue
        finally:
            sys.setprofile(None)
        break

    assert next(calls) == due > 5  # it ran through only once there was no call left to interrupt
