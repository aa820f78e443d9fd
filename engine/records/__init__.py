"""Games as files: written when one ends, replayed, and verified. docs/records.md has the format."""

from moguls.engine.records.loading import MAX_RECORD_BYTES, Record, parse_record
from moguls.engine.records.replaying import Step, replay
from moguls.engine.records.verifying import verify_record
from moguls.engine.records.writing import played_record

__all__ = ["MAX_RECORD_BYTES", "Record", "Step", "parse_record", "played_record", "replay", "verify_record"]
