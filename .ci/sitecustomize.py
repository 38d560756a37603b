"""Python runs this first in each of the many processes that the checks start."""

import sys

# jsonschema would spend seconds on this optional grammar of web addresses, which nothing here uses.
sys.modules["rfc3987_syntax"] = None
