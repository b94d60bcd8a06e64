"""The physical systems. Listing one here gives it every command and the contract tests."""

from irongall.sims.chain.system import Chain
from irongall.sims.dipoles.system import Dipoles
from irongall.sims.filings.system import Filings
from irongall.sims.gravity.system import Gravity
from irongall.sims.pendulum.system import Pendulum
from irongall.sims.rattleback.system import Rattleback
from irongall.sims.system import System

SYSTEMS: dict[str, type[System]] = {
    "dipoles": Dipoles,
    "filings": Filings,
    "gravity": Gravity,
    "pendulum": Pendulum,
    "rattleback": Rattleback,
    "chain": Chain,
}
System.classes_by_kind = SYSTEMS
