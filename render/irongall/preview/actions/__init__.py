"""Everything that the page can ask for."""

import inspect

from irongall.preview.actions.animating import Animating
from irongall.preview.actions.arranging import Arranging
from irongall.preview.actions.choosing import Choosing
from irongall.preview.actions.editing import Editing
from irongall.preview.actions.keeping import Keeping
from irongall.preview.actions.receiving import Receiving
from irongall.preview.actions.viewing import Viewing


class Actions(Editing, Animating, Arranging, Choosing, Viewing, Keeping, Receiving):
    """Carries out the page's messages. A refusal is an InputError, and changes nothing."""


MESSAGES = {
    name: method
    for group in Actions.__bases__
    if group is not Receiving
    for name, method in vars(group).items()
    if inspect.isfunction(method) and not name.startswith("_")
}
"""Each public method is one kind of message."""
