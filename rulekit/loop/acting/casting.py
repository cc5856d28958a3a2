"""The actors by name."""

from collections.abc import Mapping

from rulekit.llm.acting.remarks import Style
from rulekit.loop.acting.unchecked import Evu, React
from rulekit.loop.acting.verified import Verified

ACTORS: Mapping[Style, type[React]] = {"react": React, "evu": Evu, "verified": Verified}
