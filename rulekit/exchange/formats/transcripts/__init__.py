"""Text transcripts: commands and replies, as plain text or inside JSON."""

from rulekit.exchange.formats.transcripts.texts import ALFWorldText, AnyText

FORMATS = (ALFWorldText(), AnyText())
