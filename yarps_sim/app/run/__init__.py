"""The Run tab: keeping track of a fight at the table. All that it keeps is the draft's `[now]`."""
