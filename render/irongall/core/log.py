"""Where notices and warnings go. The command line and the preview each show them their own way."""

import logging

logger = logging.getLogger("irongall")
