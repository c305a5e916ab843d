# English format string: its Simplified Chinese wording (model-translated). %[2]s reorders arguments.
