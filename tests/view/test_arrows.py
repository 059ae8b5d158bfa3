from sim3d.scenery.fittings.oncoming import oncoming_signals
from sim3d.view.world.signals import state_to_show
from tests.engine.signals.sheets import Lights, sheet


def test_an_arrow_is_green_while_protected_and_flashes_yellow_while_permitted():
    simulation = Lights(sheet(changes={6: {"permitted": ["east left"]}}), 0).simulation
    oncoming, shown = oncoming_signals(simulation.network.layout), []
    for _ in range(3):
        shown.append(state_to_show("centre:east:left", simulation.snapshot().signals, oncoming))
        simulation.run(30)
    assert shown == ["green", "permitted", "red"]
