"""Prints one curve as TensorBoard's own reader has it: JSON pairs of step and value. Arguments: the folder and the tag."""

import json
import sys

from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

folder, tag = sys.argv[1:]
print(json.dumps([[event.step, event.value] for event in EventAccumulator(folder).Reload().Scalars(tag)]))
