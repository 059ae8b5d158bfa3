"""One driver in five speeds up for a yellow that anyone else would stop at."""

from sim3d.machines import Role, VehicleMachine

chart = VehicleMachine()
chart.add_memory("nerve", (3.5, 5.0))  # seconds from the line; each driver has their own
chart.add_state("running_yellow", "creep", pace=1.3, like="driving")
chart.remove_transition("running_yellow", "stopping_for_signal")
go = chart.add_transition

go("driving", "running_yellow", "it can still be made",
   when=["signal_says_stop", "signal == yellow", "seconds_to_line < nerve"], first=True)
go("running_yellow", "driving", "too late after all", when="seconds_in_state > 6")

machines = [Role("chancer", chart, share=0.2, colour="orangered")]
